import { expect, test } from "vitest";
import { ItemIndex } from "../../src/constraints/item-index.js";
import { Popularity } from "../../src/recommend/popularity.js";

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
