// A shop that release 0.1 ran on PostgreSQL, with all that it took wrongly: returns, other spellings
// of types, a time far ahead, chains of merges. format-1/orders.tar.br has its database as pg_dump
// wrote it, its export, the files that it imported, and a key, tokens and a cursor that it gave.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { PGlite } from "@electric-sql/pglite";
import pg from "pg";
import { beforeEach, describe, expect, test, vi } from "vitest";
import { importFiles } from "../../src/import/import-file.js";
import { unpackBlankDatabase } from "../../src/store/database/blank.js";
import { openDatabase } from "../../src/store/database/database.js";
import { readHistories } from "../../src/store/events/histories.js";
import { tasteOf } from "../../src/store/events/taste.js";
import { EventTypes } from "../../src/store/events/types.js";
import { restoreDatabase } from "../../src/store/snapshot/restore.js";
import { atEnd } from "../support/cleanups.js";
import { temporaryDatabase, temporaryFolder } from "../support/database.js";
import { needPostgres, startPostgres } from "../support/postgres.js";
import { startServer } from "../support/server.js";
import { unpack } from "./unpack.js";

const kept = await unpack("format-1/orders.tar.br");
const dump = readFileSync(join(kept, "database.sql"), "utf8");
const { key, tokens, cursor, next } = JSON.parse(readFileSync(join(kept, "answer.json"), "utf8"));

// The tokens end with the admin key that made them.
const adminKey = "the-key-of-the-benchmark";

async function opened(location) {
  const db = await openDatabase(location);
  atEnd(() => db.close());
  return db;
}

async function folderWith(statements) {
  const folder = temporaryFolder();
  await unpackBlankDatabase(join(folder, "postgres"));
  const pglite = await PGlite.create(join(folder, "postgres"));
  await pglite.exec(statements).finally(() => pglite.close());
  return opened({ folder });
}

const sources = {
  async PostgreSQL() {
    const url = startPostgres();
    const client = new pg.Client(url);
    await client.connect();
    await client.query(dump).finally(() => client.end());
    return opened({ url });
  },
  "a data folder": () => folderWith(dump),
  async "an export"() {
    const db = await temporaryDatabase();
    await restoreDatabase(db, join(kept, "export"));
    return db;
  },
};

test("each change to the arms was an experiment, and clicks whose events have expired still count", async () => {
  const arms = (weight) =>
    JSON.stringify({ arms: ["a", "b"].map((name, at) => ({ name, weight: at ? weight : 1 })) });
  const db = await folderWith(`${dump};
    INSERT INTO public."Placement" VALUES ('cart', 3, '${arms(3)}', '{}', '{}', '2026-12-20Z');
    INSERT INTO public."PlacementRevision" VALUES ('cart', 1, '${arms(1)}', NULL, NULL, '2026-12-01Z'),
      ('cart', 2, '${arms(1)}', NULL, NULL, '2026-12-10Z'), ('cart', 3, '${arms(3)}', NULL, NULL, '2026-12-20Z');
    INSERT INTO public."PlacementRequest" VALUES ('first', 'cart', 'a', 'ann', '2026-12-02Z'),
      ('second', 'cart', 'b', 'bob', '2026-12-12Z'), ('third', 'cart', 'b', 'ann', '2026-12-22Z');
    INSERT INTO public."Response" VALUES ('first', 'view', 2, '2026-12-02Z'), ('third', 'purchase', 1, '2026-12-22Z');`);
  const { as } = await startServer(db, { adminKey, clock: () => Date.UTC(2027, 0) });
  const { placement } = await as(adminKey).ask(`{ placement(id: "cart") { experiments {
    version endedAt report { arms { users requests clicks conversions } } } } }`);
  const figures = ({ version, endedAt, report }) => [
    version,
    endedAt,
    ...report.arms.map((arm) => Object.values(arm).join(" ")),
  ];
  expect(placement.experiments.map(figures)).toEqual([
    [3, null, "0 0 0 0", "1 1 0 1"],
    [1, "2026-12-20T00:00:00.000Z", "1 1 2 0", "1 1 0 0"],
  ]);
});

describe.each(Object.keys(sources))("from %s", (source) => {
  const shop = {};
  beforeEach(async (context) => {
    if (source === "PostgreSQL") needPostgres(context);
    shop.db ??= await sources[source]();
    // Near the time of the fixture, since logged requests are deleted after 90 days.
    const clock = () => Date.UTC(2027, 0);
    shop.as ??= (await startServer(shop.db, { adminKey, clock })).as;
    shop.api = shop.as(adminKey);
  });
  const eventsOf = async (id) => (await shop.api.ask(`{ userData(id: "${id}") }`)).userData.events;
  const likedBy = async (userId) => (await shop.api.recommend({ userId })).model !== null;
  const load = (name, options) =>
    importFiles({ kind: "events", paths: [join(kept, name)], ...options }, (use) => use(shop.db));

  test("its key, tokens, cursor and model work", async () => {
    const page = await shop.as(key).recommend({ userId: "cy", first: 2, after: cursor });
    expect([page.ids, page.edges[0].source]).toEqual([next, "MODEL"]);
    const user = '{ user(id: "guest-1") { id } }';
    expect(await shop.as(tokens["guest-1"]).ask(user)).toEqual({ user: { id: "cy" } });
    expect(await shop.as(tokens.gone).failure("{ viewer { name } }")).toBe(
      "UNAUTHENTICATED: The token's user has been erased.",
    );
  });

  test("an old value is kept, and is not money", async () => {
    const { user } = await shop.api.ask(
      '{ user(id: "ann") { events { nodes { type value valueIsMoney quantity } } } }',
    );
    expect(user.events.nodes).toEqual(
      [-3, 3].map((value) => ({ type: "purchase", value, valueIsMoney: false, quantity: null })),
    );
  });

  test("old returns and types mean what they say", async () => {
    expect([await likedBy("ann"), await likedBy("17850")]).toEqual([false, true]);
    const { ids } = await shop.api.recommend({ userId: "bob", options: { includeSeen: true } });
    expect([ids.includes("mug"), ids.includes("jug")]).toEqual([true, false]);
    const { edges } = await shop.api.recommend({});
    expect(edges.find(({ node }) => node.id === "lamp").score).toBe(0);
    // Of 12 mugs, 7 were returned.
    const [{ events }] = (await readHistories(shop.db, ["17850"])).users;
    const { likings } = tasteOf(events, new EventTypes(), (id) => id);
    expect(likings.map(({ itemId, quantity }) => `${quantity} ${itemId}`)).toEqual([
      "5 mug",
      "2 jug",
    ]);
    const { placement, status } = await shop.api.ask(`{
      placement(id: "home") { report(since: "2020-01-01T00:00:00Z") { arms { clicks conversions } } }
      status { unknownEventTypes }
    }`);
    expect(status.unknownEventTypes).toEqual(["share"]);
    expect(placement.report.arms).toEqual([{ clicks: 1, conversions: 1 }]);
  });

  test("its logged lists are in the earnings, where an old value is no revenue", async () => {
    const { earnings } = await shop.api.ask(
      '{ earnings(from: "2024-03-01", to: "2024-03-01") { placements { placement clicks conversions revenue } } }',
    );
    expect(earnings.placements.filter(({ placement }) => placement !== null)).toEqual([
      { placement: "home", clicks: 1, conversions: 1, revenue: 0 },
    ]);
  });

  test("an event far ahead takes its place by arrival, and a long history gets its summary", async () => {
    expect((await eventsOf("eve")).map(({ itemId }) => itemId)).toEqual(["mug", "jug", "rug"]);
    const read = async () => (await readHistories(shop.db, ["bot"])).users[0].events;
    await vi.waitFor(async () => expect(await read()).toHaveLength(301), { timeout: 30_000 });
    expect((await read())[0].itemId).toBe("pan");
  });

  test("importing its files again adds nothing, and --force the orders with no customer", async () => {
    const before = await shop.db.prisma.event.count();
    for (const name of ["orders.csv", "clicks.csv", "sales.csv", "till.csv"]) {
      const { summary, badRows } = await load(name);
      expect([name, summary.changed, summary.corrected, badRows.count]).toEqual([name, 0, 0, 0]);
    }
    for (const map of ["value=UnitPrice", "value=", "unitPrice=UnitPrice"])
      expect((await load("orders.csv", { map: [map] })).summary.changed).toBe(0);
    expect(await shop.db.prisma.event.count()).toBe(before);
    expect((await load("orders.csv")).summary.leftOutBefore).toBe(1);
    expect((await load("orders.csv", { force: true })).summary.changed).toBe(1);
  });

  test("a guest who went to two accounts stands for neither", async () => {
    await shop.api.recordEvents([{ userId: "shared", itemId: "mug" }]);
    expect((await shop.api.ask('{ user(id: "shared") { id } }')).user).toEqual({ id: "shared" });
  });

  test("a process of release 0.1 can add no event", async () => {
    const insert = `INSERT INTO "Event" ("userId", "itemId", type, "occurredAt") VALUES ('a', 'b', 'view', now())`;
    await expect(shop.db.pool.query(insert)).rejects.toThrow(/column "format"/);
  });
});
