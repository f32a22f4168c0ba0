import fc from "fast-check";
import { expect, test } from "vitest";
import { LastRows } from "../../src/import/last-rows.js";

test("it knows each ID and its last row as a Map does", () => {
  const id = fc.option(fc.string({ unit: fc.constantFrom("a", "b", "é", "🙂"), maxLength: 3 }));
  const agrees = fc.property(fc.array(id, { maxLength: 400, size: "max" }), (rows) => {
    const [lastRows, plain] = [new LastRows(), new Map()];
    for (const [row, one] of rows.entries()) {
      if (one === null) continue;
      lastRows.see(row, one);
      plain.set(one, row);
    }
    expect([...lastRows.ids.pages(7)].flat()).toEqual([...plain.keys()]);
    expect(rows.map((_, row) => lastRows.idEndingAt(row))).toEqual(
      rows.map((one, row) => (plain.get(one) === row ? one : undefined)),
    );
  });
  fc.assert(agrees, { seed: 3, numRuns: 50 });
});
