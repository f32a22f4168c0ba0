import fc from "fast-check";
import { beforeEach, describe, expect, test, vi } from "vitest";
import { startDuties } from "../../src/jobs/duties.js";
import { makeList } from "../../src/lists/make-list.js";
import { Shop } from "../../src/shop/shop.js";
import { expireEvents } from "../../src/store/events/expiry.js";
import { lockEvents, logChange } from "../../src/store/events/log.js";
import { recordEvents } from "../../src/store/events/record.js";
import { databases, daysAgo, servedShop } from "../store/events/shop.js";

const withLimits = (db, limits) => ({
  ...db,
  limits: { ...db.limits, eventsWithoutCheckpoint: 2, ...limits },
});
const viewsOf = (itemId, users, occurredAt) =>
  users.map((userId) => ({ userId, itemId, type: "view", occurredAt }));
const makeOlder = (db) =>
  db.pool.query(`UPDATE "CountsCheckpoint" SET "createdAt" = now() - interval '5 minutes'`);
const storedIds = async (db) => (await db.prisma.countsCheckpoint.findMany()).map(({ id }) => id);

async function scoresOf(shop) {
  const { entries } = await makeList(shop, { first: 5 });
  const scored = entries.filter(({ score }) => score > 0);
  const { items } = shop.constraints;
  return Object.fromEntries(scored.map(({ item, score }) => [items.idOf(item), +score.toFixed(6)]));
}

async function withShop(db, work) {
  const shop = await Shop.open(db);
  return work(shop).finally(() => shop.close());
}

const save = (db) => withShop(db, (shop) => shop.saveCounts());
const scoresAtStart = (db) => withShop(db, scoresOf);

/** A process that reads all events again would miss these, and one that starts from a checkpoint has them. */
const deleteUnlogged = (db, itemId) =>
  db.pool.query(`DELETE FROM "Event" WHERE "itemId" = $1`, [itemId]);

async function storedText(db) {
  const { rows } = await db.pool.query(`SELECT
    (SELECT string_agg(outline, '') FROM "CountsCheckpoint") AS outlines,
    (SELECT string_agg(encode(bytes, 'escape'), '') FROM "CountsCheckpointChunk") AS chunks`);
  return JSON.stringify(rows);
}

describe.each(databases)("%s", (database) => {
  const shop = servedShop(database);
  let db = shop.db;
  beforeEach(async () => {
    db = withLimits(shop.db);
    await db.prisma.countsCheckpoint.deleteMany();
  });

  test("a start reads the checkpoint and the events since, and no earlier ones", async () => {
    await recordEvents(db, viewsOf("b", ["u", "v", "w"]));
    await save(db);
    await deleteUnlogged(db, "b");
    await recordEvents(db, viewsOf("c", ["u"]));
    expect(await scoresAtStart(db)).toEqual({ b: 3, c: 1 });
  });

  test("a process that starts from one has the scores of one that followed every write", async () => {
    const few = withLimits(db, { popularityEvents: 12 });
    const user = fc.nat(25).map((at) => `u${at}`);
    const event = fc.record({
      userId: user,
      itemId: fc.constantFrom("a", "a-red", "b", "c", "d", "moving"),
      type: fc.constantFrom("view", "view", "view", "purchase", "purchase", "refund", "dislike"),
      orderId: fc.option(fc.nat(30).map(String), { freq: 2 }),
      occurredAt: fc.nat(6).map((days) => new Date(daysAgo(5 * days))),
    });
    const record = fc.array(event, { maxLength: 5 }).map((all) => () => recordEvents(few, all));
    const step = fc.oneof(
      { arbitrary: record, weight: 4 },
      fc.tuple(user, user).map((pair) => () => shop.merge(...pair)),
      fc
        .constantFrom("b", "c", null)
        .map((parentId) => () => shop.api.upsertItems([{ id: "moving", parentId }])),
    );
    const follower = await Shop.open(few);
    const [seen, checkpoints] = [new Set(), new Set()];
    for (const [at, write] of fc.sample(step, { seed: 7, numRuns: 60 }).entries()) {
      await write();
      const scores = await scoresOf(follower);
      expect(await scoresAtStart(few)).toEqual(scores);
      seen.add(JSON.stringify(scores));
      if (at % 4 > 0) continue;
      await makeOlder(few);
      await follower.saveCounts();
      checkpoints.add(String(await storedIds(few)));
    }
    await follower.close();
    expect([seen.size > 20, checkpoints.size > 8]).toEqual([true, true]);
  });

  test("a few events get none, and a new one is due once a tenth as many have come", async () => {
    const users = Array.from({ length: 30 }, (_, at) => `u${at}`);
    await recordEvents(db, viewsOf("b", users.slice(0, 2)));
    await save(db);
    expect(await storedIds(db)).toEqual([]);
    await recordEvents(db, viewsOf("c", users));
    await save(db);
    const [first] = await storedIds(db);
    await recordEvents(db, viewsOf("d", users.slice(0, 2)));
    await makeOlder(db);
    await save(db);
    expect(await storedIds(db)).toEqual([first]);
    await recordEvents(db, viewsOf("e", users.slice(0, 2)));
    await save(db);
    expect(await storedIds(db)).toEqual([first + 1]);
    // Not again so soon, however many have come.
    await recordEvents(db, viewsOf("a", users));
    await save(db);
    expect(await storedIds(db)).toEqual([first + 1]);
  });

  test("an erased user is in none, not even in the next of a server that held them", async () => {
    const line = { userId: "ann-lee", itemId: "her-own", type: "purchase", orderId: "her-order" };
    await recordEvents(db, [...viewsOf("b", ["u", "v", "w"]), { ...line, market: "her-town" }]);
    const server = await Shop.open(db);
    await server.saveCounts();
    const traces = /ann-lee|her-own|her-order|her-town/g;
    expect(new Set((await storedText(db)).match(traces)).size).toBe(4);
    await shop.erase("ann-lee");
    expect(await storedIds(db)).toEqual([]);
    await server.saveCounts();
    expect(await storedIds(db)).toHaveLength(1);
    expect(await storedText(db)).not.toMatch(traces);
    await server.close();
  });

  test("one that an erasure overtakes is given up", async () => {
    await recordEvents(db, viewsOf("b", ["ann-lee", "v", "w"]));
    const pool = Object.create(db.pool);
    pool.query = async (text, ...rest) => {
      if (String(text).startsWith('INSERT INTO "CountsCheckpointChunk"'))
        await shop.erase("ann-lee");
      return db.pool.query(text, ...rest);
    };
    await save({ ...db, pool });
    expect(await storedIds(db)).toEqual([]);
    expect(await scoresAtStart(db)).toEqual({ b: 2 });
  });

  test("expired events leave with it", async () => {
    await recordEvents(db, viewsOf("b", ["u", "v", "w"], new Date(daysAgo(9))));
    await save(db);
    for await (const _ of expireEvents(db, new Date(daysAgo(10))));
    expect(await storedIds(db)).toHaveLength(1);
    for await (const _ of expireEvents(db, new Date(daysAgo(8))));
    expect(await storedIds(db)).toEqual([]);
  });

  test.each([
    ["is cut short", () => db.prisma.countsCheckpointChunk.deleteMany()],
    [
      "is damaged",
      () => db.pool.query(`UPDATE "CountsCheckpoint" SET outline = left(outline, -20)`),
    ],
    [
      "is ahead of the log",
      () => db.pool.query(`UPDATE "CountsCheckpoint" SET "lastEventNumber" = 1e9`),
    ],
    [
      "is of a table that has since been restored",
      () =>
        db.pool.query(`CREATE TEMP TABLE kept AS TABLE "Event"; TRUNCATE "Event" CASCADE;
        INSERT INTO "Event" TABLE kept; DROP TABLE kept`),
    ],
    ["was made under another limit", () => (db = withLimits(db, { popularityEvents: 50 }))],
    ["was made under other weights", () => shop.setType("wishlist", { weight: 7 })],
  ])("one that %s is passed over", async (_, spoil) => {
    await recordEvents(db, [...viewsOf("b", ["u", "v", "w"]), ...viewsOf("c", ["u"])]);
    await save(db);
    await deleteUnlogged(db, "b");
    expect(await scoresAtStart(db)).toEqual({ b: 3, c: 1 });
    await spoil();
    expect(await scoresAtStart(db)).toEqual({ c: 1 });
  });

  test("a server makes one unasked", async () => {
    await recordEvents(db, viewsOf("b", ["u", "v", "w"]));
    const server = await Shop.open(db);
    const stop = await startDuties(db, { shop: server, runsJobs: false });
    const where = { outline: { not: null } };
    await expect.poll(() => db.prisma.countsCheckpoint.count({ where })).toBe(1);
    await stop();
    await server.close();
  });
});

describe("PostgreSQL, with writes under way", () => {
  const shop = servedShop("PostgreSQL");
  beforeEach(() => shop.db.prisma.countsCheckpoint.deleteMany());

  test.each([0, 90_000])("an event that commits %i ms after later ones counts", async (lateMs) => {
    const db = withLimits(shop.db);
    const slow = await db.pool.connect();
    await slow.query(`BEGIN;
      INSERT INTO "Event" ("userId", "itemId", type, "occurredAt", format) VALUES ('u', 'a', 'view', now(), 2)`);
    await recordEvents(db, viewsOf("b", ["u", "v", "w"]));
    await withShop(db, async (server) => {
      await scoresOf(server);
      const now = performance.now.bind(performance);
      const clock = vi.spyOn(performance, "now").mockImplementation(() => now() + lateMs);
      await server.saveCounts().finally(() => clock.mockRestore());
    });
    await slow.query("COMMIT");
    slow.release();
    expect(await storedIds(db)).toHaveLength(1);
    expect(await scoresAtStart(db)).toEqual({ a: 1, b: 3 });
  });

  test("one that is begun during an erasure waits for it", async () => {
    const db = withLimits(shop.db);
    await recordEvents(db, viewsOf("b", ["ann-lee", "u", "v", "w"]));
    const { saving } = await db.prisma.$transaction(async (tx) => {
      await lockEvents(tx);
      const gone =
        await tx.$queryRaw`DELETE FROM "Event" WHERE "userId" = 'ann-lee' RETURNING number`;
      await logChange(tx, [gone[0].number]);
      const saving = save(db);
      const waiting = () => db.pool.query("SELECT FROM pg_locks WHERE NOT granted");
      await expect.poll(async () => (await waiting()).rowCount, { timeout: 4_000 }).toBe(1);
      return { saving };
    });
    await saving;
    expect(await storedIds(db)).toHaveLength(1);
    expect(await storedText(db)).not.toContain("ann-lee");
  });
});
