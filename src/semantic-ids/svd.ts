// Truncated SVD of a sparse matrix, by subspace iteration from a random start.

import { Graph, type Value } from "../tensor/graph.js";
import { identityMatrix, type Matrix, matrixOf, zeroMatrix } from "../tensor/matrix.js";
import { add, div, matmul, mul, reduceSum, sqrt, sub, transpose } from "../tensor/ops.js";
import { withSession } from "../tensor/session.js";
import { createSparseMultiplier, type SparseMatrix, transposeSparse } from "../tensor/sparse.js";
import type { Fitting } from "./fitting.js";

const ROUNDS = 4;
/** Directions weaker than this share of the whole fade out, so a matrix may have a low rank. */
const RIDGE = 1e-5;
/** Enough to converge on an eigenvalue as small as the ridge. */
const NEWTON_STEPS = 19;

/**
 * An orthonormal basis [column, at most `rank`] of the span of the leading right singular vectors.
 * It is a rotation of them, which no distance or dot product can tell apart.
 */
export async function truncatedSvd(
  matrix: SparseMatrix,
  rank: number,
  { random, threads, onProgress }: Fitting,
): Promise<Matrix> {
  const { columnCount } = matrix;
  if (matrix.values.length === 0) return zeroMatrix(columnCount, 1);
  const width = Math.min(rank, columnCount, matrix.offsets.length - 1);
  const sides = [matrix, transposeSparse(matrix)];
  const outputs = { basis: orthonormal(new Graph().input("tall", "float32", ["row", width])) };
  const multiplier = await createSparseMultiplier(width, { threads });
  return withSession(outputs, { threads }, async (session) => {
    let basis: Matrix = { data: random.noise(columnCount * width, 1), shape: [columnCount, width] };
    for (let step = 0; step < 2 * ROUNDS; step++) {
      const tall = await multiplier.multiply(sides[step % 2], basis);
      basis = matrixOf((await session.run({ tall })).basis);
      onProgress(step + 1, 2 * ROUNDS);
    }
    return basis;
  }).finally(() => multiplier.release());
}

/** X (XᵀX)^(-1/2), by the Newton-Schulz iteration, which needs nothing but matrix products. */
function orthonormal(tall: Value): Value {
  const width = Number(tall.shape[1]);
  const identity = tall.graph.constant(identityMatrix(width).data, [width, width]);
  const gram = matmul(transpose(tall), tall);
  const size = add(sqrt(reduceSum(reduceSum(mul(gram, gram), 0), 0)), 1e-20);
  const threeHalves = mul(identity, 1.5);
  let [root, inverseRoot] = [add(div(gram, size), mul(identity, RIDGE)), identity];
  for (let step = 0; step < NEWTON_STEPS; step++) {
    const correction = sub(threeHalves, mul(matmul(inverseRoot, root), 0.5));
    [root, inverseRoot] = [matmul(root, correction), matmul(correction, inverseRoot)];
  }
  return matmul(tall, div(inverseRoot, sqrt(size)));
}
