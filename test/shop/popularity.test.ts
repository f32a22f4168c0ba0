import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { ItemIndex } from "../../src/constraints/item-index.js";
import { makeList } from "../../src/lists/make-list.js";
import { Counts } from "../../src/shop/counts/counts.js";
import { RecentEvents } from "../../src/shop/counts/recent-events.js";
import { Shop } from "../../src/shop/shop.js";
import { recordEvents } from "../../src/store/events/record.js";
import { EventTypes } from "../../src/store/events/types.js";
import { databases, daysAgo, servedShop } from "../store/events/shop.js";

const logged = (event, number) => ({
  ...{ type: "view", rating: null, orderId: null, quantity: null, value: null, seconds: 0 },
  ...{ userId: `user-${number}`, ...event, number },
});

test.each([0, 40_000])("events follow a variant that moves, after %i other writes", (writes) => {
  const items = new ItemIndex();
  const put = (number, parentNumber) =>
    items.put({ number, id: "abcd"[number], parentNumber, blocked: false });
  put(0, null);
  put(1, null);
  put(2, 0);
  const events = new RecentEvents(new EventTypes(), 100);
  for (const [number, itemId] of [..."bbccccddd"].entries()) events.add(logged({ itemId }, number));
  const counts = new Counts(events, items);
  const ranked = () =>
    counts
      .catchUp()
      .best("liked", items.roots, new Set(), 3)
      .map(({ item, score }) => `${items.idOf(item)} ${Math.round(score)}`);
  expect(ranked()).toEqual(["a 4", "b 2"]);

  put(2, 1);
  put(3, null);
  for (let write = 0; write < writes; write++) items.touch(1);
  expect(ranked()).toEqual(["b 6", "d 3", "a 0"]);
});

test("one person with any number of events leaves the others' in place", () => {
  const events = new RecentEvents(new EventTypes(), 1_100);
  events.add(logged({ itemId: "a" }, 0));
  for (let at = 1; at < 5_000; at++) events.add(logged({ userId: "bot", itemId: `x${at}` }, at));
  events.trim();
  expect(events.itemIds).toContain("a");
  expect([events.count, events.itemIds.length]).toEqual([1_001, 1_001]);
});

describe.each(databases)("%s", (database) => {
  const shop = servedShop(database);
  const scoresOf = async (shop) => (await makeList(shop, { first: 5 })).entries;

  test("a process that followed every write has the scores of one that starts now", async () => {
    const db = { ...shop.db, limits: { ...shop.db.limits, popularityEvents: 12 } };
    const user = fc.nat(25).map((at) => `u${at}`);
    const event = fc.record({
      userId: user,
      itemId: fc.constantFrom("a", "a-red", "b", "c", "d", "unknown"),
      type: fc.constantFrom("view", "view", "view", "purchase", "purchase", "refund", "dislike"),
      orderId: fc.option(fc.nat(30).map(String), { freq: 2 }),
      occurredAt: fc.nat(6).map((days) => new Date(daysAgo(5 * days))),
    });
    const step = fc.oneof(
      {
        arbitrary: fc.array(event, { maxLength: 5 }).map((all) => () => recordEvents(db, all)),
        weight: 4,
      },
      fc.tuple(user, user).map((pair) => () => shop.merge(...pair)),
      user.map((id) => () => shop.erase(id)),
    );
    const follower = await Shop.open(db);
    const seen = new Set();
    for (const write of fc.sample(step, { seed: 7, numRuns: 80 })) {
      await write();
      const scores = await scoresOf(follower);
      expect(scores).toEqual(await scoresOf(await Shop.open(db)));
      seen.add(JSON.stringify(scores));
    }
    expect(seen.size).toBeGreaterThan(20);
  });

  test("more events than one statement reads are each counted once, from the latest back", async () => {
    const db = { ...shop.db, limits: { ...shop.db.limits, popularityEvents: 12_000 } };
    const follower = await Shop.open(db);
    for (const [itemId, seconds, count] of [
      ["b", 2, 6000],
      ["a", 1, 5000],
      ["c", 3, 4000],
    ]) {
      const occurredAt = new Date(Date.UTC(2020, 0, 1, 0, 0, seconds));
      const event = (_, at) => ({ userId: `u${at}`, type: "view", itemId, occurredAt });
      await scoresOf(follower);
      await recordEvents(db, Array.from({ length: count }, event));
    }
    for (const shop of [follower, await Shop.open(db)]) {
      const scores = (await scoresOf(shop)).map(({ score }) => Math.round(score));
      expect(scores).toEqual([6000, 4000, 2000, 0, 0]);
    }
  });
});

describe("PostgreSQL", () => {
  const shop = servedShop("PostgreSQL");

  test("an event that commits after a later one counts", async () => {
    const slow = await shop.db.pool.connect();
    await slow.query(`BEGIN;
      INSERT INTO "Event" ("userId", "itemId", type, "occurredAt", format) VALUES ('u', 'a', 'view', now(), 2)`);
    await shop.record("v", [["b", "view"]]);
    expect(await shop.popularity()).toEqual({ b: 1 });
    await slow.query("COMMIT");
    slow.release();
    expect(await shop.popularity()).toEqual({ a: 1, b: 1 });
  });
});
