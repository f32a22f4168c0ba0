import fc from "fast-check";
import { expect, test } from "vitest";
import { Bitmap } from "../../../src/engine/bitmap.js";
import { Leaderboard } from "../../../src/shop/counts/leaderboard.js";

test("the best of a set are those that sorting all of it gives", () => {
  // Far apart, so that its arrays and bitmaps have to grow.
  const item = fc.nat(70).map((number) => 37 * number);
  const step = fc.record({
    changes: fc.array(fc.tuple(item, fc.constantFrom(-Infinity, -2, 0, 1, 1.5, 7)), {
      maxLength: 30,
      size: "max",
    }),
    eligible: fc.uniqueArray(item, { maxLength: 40, size: "max" }),
    masked: fc.uniqueArray(item, { maxLength: 20, size: "max" }),
    count: fc.nat(12),
  });
  const agrees = fc.property(fc.array(step), fc.nat(20), fc.nat(6), (steps, mostMoved, walk) => {
    const [board, scores] = [new Leaderboard(mostMoved, walk), new Map()];
    for (const { changes, eligible, masked, count } of steps) {
      for (const [item, score] of changes) {
        board.set(item, score);
        scores.set(item, score);
      }
      const sorted = eligible
        .filter((item) => !masked.includes(item))
        .map((item) => ({ item, score: scores.get(item) ?? -Infinity }))
        .sort((a, b) => b.score - a.score || a.item - b.item);
      expect(board.best(new Bitmap(eligible), count, new Set(masked))).toEqual(
        sorted.slice(0, count),
      );
    }
    const scored = [...scores.keys()].filter((item) => scores.get(item) > -Infinity);
    scored.sort((a, b) => scores.get(b) - scores.get(a) || a - b);
    expect(board.leaders(12)).toEqual(scored.slice(0, 12));
  });
  fc.assert(agrees, { seed: 7, numRuns: 300 });
});
