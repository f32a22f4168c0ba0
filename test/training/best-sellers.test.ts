import { expect, test } from "vitest";
import { Random } from "../../src/tensor/random.js";
import { PlainRules } from "../../src/training/replay/rules.js";

test("a large catalog's best sellers are those of a full sort, however many are masked", () => {
  const random = new Random(5);
  const items = new Int32Array(30_000).map(() => random.below(1 + random.below(12_000)));
  const seconds = Float64Array.from(items, (_, event) => 100 * event);
  const [rules, sums] = [new PlainRules({ items, seconds }), new Map()];
  for (const [event, item] of items.entries()) {
    rules.record({ event, end: event + 1 }, false);
    sums.set(item, (sums.get(item) ?? 0) + 2 ** (seconds[event] / 86_400 / 7));
    if (event % 3_000 < 2_999) continue;
    const sorted = [...sums.keys()].sort((a, b) => sums.get(b) - sums.get(a));
    for (const hidden of [0, 990, 1_500]) {
      const question = { task: "trending", cart: [], masked: new Set(sorted.slice(0, hidden)) };
      expect(rules.listsFor(question, 10).get("best sellers")).toEqual(
        sorted.slice(hidden, hidden + 10),
      );
    }
  }
});
