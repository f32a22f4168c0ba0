// The inverse of a large positive definite matrix, by Gauss-Jordan elimination in blocks.

import { Graph, type Value } from "./graph.js";
import { identityMatrix, type Matrix, matrixOf, rowRange, zeroMatrix } from "./matrix.js";
import { div, matmul, mul, reduceSum, sqrt, sub } from "./ops.js";
import { compile, floatsOf, type SessionOptions } from "./session.js";

/** The matrix's size must be a multiple of this. */
export const BLOCK = 256;
/** Enough for a block whose eigenvalues are ten million times apart. */
const NEWTON_STEPS = 28;

export async function invertInPlace(
  matrix: Matrix,
  options: SessionOptions & { onProgress?(done: number, total: number): void } = {},
): Promise<void> {
  const [size] = matrix.shape;
  const graph = new Graph();
  const block = graph.input("block", "float32", [BLOCK, BLOCK]);
  const [rows, pivotRows] = ["rows", "pivotRows"].map((name) =>
    graph.input(name, "float32", [BLOCK, size]),
  );
  const scaling = await compile({ rows: matmul(inverseOf(block), rows) }, options);
  const eliminating = await compile({ rows: sub(rows, matmul(block, pivotRows)) }, options);
  try {
    for (let pivot = 0; pivot < size; pivot += BLOCK) {
      const own = rowRange(matrix, pivot, pivot + BLOCK);
      const pivots = await scaling.run({ block: takeBlock(own, pivot, 1), rows: own });
      const scaled = matrixOf(pivots.rows);
      own.data.set(scaled.data);
      for (let first = 0; first < size; first += BLOCK) {
        if (first === pivot) continue;
        const other = rowRange(matrix, first, first + BLOCK);
        const outputs = await eliminating.run({
          block: takeBlock(other, pivot, 0),
          rows: other,
          pivotRows: scaled,
        });
        other.data.set(floatsOf(outputs.rows));
      }
      options.onProgress?.(pivot + BLOCK, size);
    }
  } finally {
    await scaling.release();
    await eliminating.release();
  }
}

/** Takes a block's columns out of some rows, and leaves `diagonal` times the identity there. */
function takeBlock({ data, shape: [, size] }: Matrix, column: number, diagonal: number): Matrix {
  const block = zeroMatrix(BLOCK, BLOCK);
  for (let row = 0; row < BLOCK; row++) {
    const cells = data.subarray(row * size + column, row * size + column + BLOCK);
    block.data.set(cells, row * BLOCK);
    cells.fill(0)[row] = diagonal;
  }
  return block;
}

/** By the Newton-Schulz iteration, which needs nothing but matrix products. */
function inverseOf(block: Value): Value {
  const identity = block.graph.constant(identityMatrix(BLOCK).data, [BLOCK, BLOCK]);
  let inverse = div(identity, sqrt(reduceSum(reduceSum(mul(block, block), 0), 0)));
  for (let step = 0; step < NEWTON_STEPS; step++)
    inverse = matmul(inverse, sub(mul(identity, 2), matmul(block, inverse)));
  return inverse;
}
