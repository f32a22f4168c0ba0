import { expect, test } from "vitest";
import { openDatabase } from "../../src/catalog/database.js";
import { EventTypes } from "../../src/catalog/event-types.js";
import { recordEvents } from "../../src/catalog/events.js";
import { readActivity } from "../../src/catalog/histories.js";
import { ItemIndex } from "../../src/constraints/item-index.js";
import { Popularity } from "../../src/recommend/popularity.js";
import { atEnd, temporaryFolder } from "../support/database.js";

test.each([0, 40_000])("events follow a variant that moves, after %i other writes", (writes) => {
  const items = new ItemIndex();
  const put = (number, parentNumber) =>
    items.put({ number, id: "abcd"[number], parentNumber, blocked: false });
  put(0, null);
  put(1, null);
  put(2, 0);
  const popularity = new Popularity(items);
  const counts = { b: 2, c: 4, d: 3 };
  popularity.add(Object.entries(counts).map(([itemId, count]) => ({ itemId, seconds: 0, count })));
  const ranked = () =>
    popularity
      .best(items.listed, new Set(), 3)
      .map(({ item, score }) => `${items.idOf(item)} ${Math.round(score)}`);
  expect(ranked()).toEqual(["a 4", "b 2"]);

  put(2, 1);
  put(3, null);
  for (let write = 0; write < writes; write++) items.touch(1);
  expect(ranked()).toEqual(["b 6", "d 3", "a 0"]);
});

test("more events than one statement sums are each counted once, from the latest back", async () => {
  const db = await openDatabase({ folder: temporaryFolder() });
  atEnd(() => db.close());
  for (const [itemId, year] of [
    ["b", 2021],
    ["a", 2020],
    ["c", 2022],
  ]) {
    const event = { userId: "user", type: "view", itemId, occurredAt: new Date(Date.UTC(year, 0)) };
    await recordEvents(db, Array(5000).fill(event));
  }
  const activity = await readActivity(db, new EventTypes(), {
    after: 0,
    last: 15_000,
    take: 12_000,
  });
  const counts = { a: 0, b: 0, c: 0 };
  for (const { itemId, count } of activity) counts[itemId] += count;
  expect(counts).toEqual({ a: 2000, b: 5000, c: 5000 });
});
