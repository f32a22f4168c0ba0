import fc from "fast-check";
import { expect, test } from "vitest";
import { RowSums } from "../../src/engine/row-sums.js";
import { addTransitions, countTransitions } from "../../src/models/transitions.js";
import { historiesOf } from "../support/histories.js";

const rows = [0, 1, 2, 3, 4, 5];
const history = fc.array(fc.constantFrom(...rows), { maxLength: 14, size: "max" });

function reference(lists, from, to) {
  let sum = 0;
  for (const list of lists) {
    for (const [i, a] of list.entries()) {
      for (const [j, b] of list.entries()) {
        if (a !== from || b !== to || a === b || Math.abs(i - j) > 8) continue;
        sum += (j > i ? 1 : 0.6) / Math.sqrt(Math.abs(i - j));
      }
    }
  }
  const count = (row) => lists.flat().filter((item) => item === row).length;
  return sum && sum / (count(from) ** 0.5 * count(to) ** 0.15);
}

test("a history's transition scores agree with counting every pair", () => {
  const agrees = fc.property(fc.array(history), history, (lists, asked) => {
    const sums = new RowSums(rows.length);
    addTransitions(sums, countTransitions(historiesOf(lists), rows.length), asked);
    const expected = rows.map((to) =>
      asked
        .toReversed()
        .reduce((sum, from, age) => sum + 0.7 ** age * reference(lists, from, to), 0),
    );
    expect([...sums.values]).toEqual(expected.map((score) => expect.closeTo(score, 3)));
    sums.clear();
    expect([...sums.values]).toEqual(rows.map(() => 0));
  });
  fc.assert(agrees, { seed: 7, numRuns: 200 });
});

test("an item keeps its best 100", () => {
  const lists = Array.from({ length: 130 }, (_, at) => [0, at + 1]);
  const { offsets, rows } = countTransitions(historiesOf([...lists, [0, 130]]), 131);
  expect([offsets[1], rows[0]]).toEqual([100, 130]);
});
