import fc from "fast-check";
import { expect, test } from "vitest";
import { Bm25 } from "../../src/search/bm25.js";

function scoresAfter(writes, query) {
  const index = new Bm25();
  for (const [document, title] of writes) index.put(document, title);
  const { touched, values } = index.search(query);
  return Object.fromEntries(Array.from(touched, (document) => [document, values[document]]));
}

test("BM25 equals its formula", () => {
  const idf = Math.log(1 + 1.5 / 2.5);
  expect(scoresAfter(["Red tea, TEA", "Téa", "blue mug"].entries(), "tea unknown")).toEqual({
    0: expect.closeTo((idf * 2 * 2.2) / (2 + 1.2 * 1.375), 5),
    1: expect.closeTo((idf * 2.2) / (1 + 1.2 * 0.625), 5),
  });
});

test("after any changes the index equals one made from the last titles", () => {
  const title = fc.option(
    fc.array(fc.constantFrom("a", "b", "c", "緑茶")).map((words) => words.join(" ")),
  );
  const agrees = fc.property(fc.array(fc.tuple(fc.nat(5), title), { maxLength: 30 }), (writes) => {
    expect(scoresAfter(writes, "a 緑茶")).toEqual(scoresAfter(new Map(writes), "a 緑茶"));
  });
  fc.assert(agrees, { seed: 7, numRuns: 300 });
});
