import fc from "fast-check";
import { expect, test } from "vitest";
import { Bitmap } from "../../src/engine/bitmap.js";
import { Leaderboard } from "../../src/shop/leaderboard.js";

test("the best of a set are those that sorting all of it gives", () => {
  const item = fc.nat(70);
  const step = fc.record({
    changes: fc.array(fc.tuple(item, fc.constantFrom(-Infinity, -2, 0, 1, 1.5, 7)), {
      maxLength: 30,
      size: "max",
    }),
    eligible: fc.uniqueArray(item, { maxLength: 40, size: "max" }),
    count: fc.nat(12),
  });
  const agrees = fc.property(fc.array(step), fc.nat(20), fc.nat(6), (steps, mostMoved, walk) => {
    const [board, scores] = [new Leaderboard(mostMoved, walk), new Map()];
    for (const { changes, eligible, count } of steps) {
      for (const [item, score] of changes) {
        board.set(item, score);
        scores.set(item, score);
      }
      const sorted = eligible
        .map((item) => ({ item, score: scores.get(item) ?? -Infinity }))
        .sort((a, b) => b.score - a.score || a.item - b.item);
      expect(board.best(new Bitmap(eligible), count)).toEqual(sorted.slice(0, count));
    }
    const scored = [...scores.keys()].filter((item) => scores.get(item) > -Infinity);
    expect(new Set(board.scored())).toEqual(new Set(scored));
  });
  fc.assert(agrees, { seed: 7, numRuns: 300 });
});
