// A user's summary answers to all of their events.

import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { readHistories } from "../../../src/store/events/histories.js";
import { recordEvents } from "../../../src/store/events/record.js";
import { summarize } from "../../../src/store/events/summary.js";
import { tasteOf } from "../../../src/store/events/taste.js";
import { EventTypes } from "../../../src/store/events/types.js";
import { databases, servedShop } from "./shop.js";

const types = new EventTypes();
const past = (event, number) => ({
  ...{ rating: null, orderId: null, quantity: null, value: null },
  ...{ ...event, seconds: number, number },
});

test("folded in any steps, it gives the taste that all the events give", () => {
  const event = fc.record({
    itemId: fc.nat(40).map(String),
    type: fc.constantFrom(
      ...["view", "view", "view", "view", "purchase", "purchase", "purchase"],
      ...["refund", "impression", "wishlist"],
    ),
    quantity: fc.constantFrom(null, 1, 2, 5),
    rating: fc.oneof({ arbitrary: fc.constant(null), weight: 60 }, fc.constantFrom(1, 5)),
  });
  const sizes = { minLength: 1, maxLength: 1500, size: "max" };
  const agrees = fc.property(
    fc.array(event, sizes),
    fc.integer({ min: 20, max: 700 }),
    (given, step) => {
      const events = given.map(past);
      let summary = [];
      for (let from = 0; from < events.length; from += step)
        summary = summarize([...summary, ...events.slice(from, from + step)], types, 1e9);
      const [whole, short] = [events, summary].map((all) => {
        const { likings, seenIds, dislikedIds } = tasteOf(all, types, (id) => id);
        return {
          latest: likings.slice(-100).map(({ number }) => number),
          liked: new Set(likings.map(({ itemId }) => itemId)),
          seen: new Set(seenIds),
          disliked: new Set(dislikedIds),
        };
      });
      expect(short).toEqual(whole);
    },
  );
  fc.assert(agrees, { seed: 7, numRuns: 200, endOnFailure: true });
});

test("past its size it drops old views, and keeps what was bought or disliked", () => {
  const events = [
    { itemId: "bought", type: "purchase" },
    { itemId: "disliked", type: "dislike" },
    ...Array.from({ length: 3000 }, (_, at) => ({ itemId: `view-${at}`, type: "view" })),
    ...Array.from({ length: 3000 }, (_, at) => ({ itemId: `shown-${at}`, type: "impression" })),
  ].map(past);
  const ids = summarize(events, types, 50_000).map(({ itemId }) => itemId);
  expect(ids.length).toBeLessThan(1000);
  expect([...ids.slice(0, 2), ids.at(-1)]).toEqual(["bought", "disliked", "view-2999"]);
});

describe.each(databases)("%s", (database) => {
  const shop = servedShop(database);

  test("a list reads a few hundred events of a user who has 12,000, and obeys the oldest", async () => {
    await shop.record("bot", [
      ["a", "purchase"],
      ["b", "dislike"],
      ["c", "impression"],
    ]);
    const views = (count) =>
      Array.from({ length: count }, (_, at) => ({
        userId: "bot",
        itemId: `x${at % 50}`,
        type: "view",
      }));
    await Promise.all([6000, 5000, 900, 60, 40].map((n) => recordEvents(shop.db, views(n))));
    await shop.record("bot", [["d", "view"]]);
    const [{ events }] = (await readHistories(shop.db, ["bot"])).users;
    expect(events.length).toBeLessThan(460);
    expect(events.at(-1).itemId).toBe("d");
    expect(await shop.offered("bot")).toBe("ce");
    await shop.setType("impression", { hides: true });
    expect(await shop.offered("bot")).toBe("e");
  });
});
