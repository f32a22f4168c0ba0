import { expect, test } from "vitest";
import { Random } from "../../src/tensor/random.js";
import { buildSparse, createSparseMultiplier, transposeSparse } from "../../src/tensor/sparse.js";

test("a sparse product agrees with a plain loop, for empty, short and very long rows", async () => {
  const random = new Random(1);
  const lengths = [0, 1, 8, 9, 10_000, ...Array(600).fill(3)];
  const entries = lengths.flatMap((length, row) =>
    Array.from({ length }, () => [row, random.below(50), random.below(5)]),
  );
  const dense = { data: new Float32Array(50 * 3).map(() => random.below(9)), shape: [50, 3] };
  const expected = new Float32Array(lengths.length * 3);
  for (const [row, column, value] of entries) {
    for (let at = 0; at < 3; at++) expected[row * 3 + at] += value * dense.data[column * 3 + at];
  }
  const flipped = buildSparse(50, lengths.length, (visit) => {
    for (const [row, column, value] of entries) visit(column, row, value);
  });

  const multiplier = await createSparseMultiplier(3);
  const product = await multiplier.multiply(transposeSparse(flipped), dense);
  await multiplier.release();
  expect(product).toEqual({ data: expected, shape: [lengths.length, 3] });
});
