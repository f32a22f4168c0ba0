// Residual k-means: each level clusters what the levels before it left unexplained. A level's
// cluster centers are its codebook, and an item's code is the number of the nearest center.

import { Graph, type Value } from "../tensor/graph.js";
import { unitLength } from "../tensor/layers.js";
import { indicesBelow, type Matrix, matrixOf, takeRows } from "../tensor/matrix.js";
import {
  cast,
  concat,
  div,
  equal,
  gather,
  less,
  matmul,
  max,
  mul,
  type Operand,
  reduceSum,
  reshape,
  sub,
  topK,
  transpose,
  where,
} from "../tensor/ops.js";
import { runOnce, withSession } from "../tensor/session.js";
import type { Fitting } from "./fitting.js";

const ITERATIONS = 12;

/** One codebook [code, width] for each level, of the size that `sizes` gives it. */
export async function fitCodebooks(
  points: Matrix, // [point, width]
  sizes: number[],
  { random, threads, onProgress }: Fitting,
): Promise<Matrix[]> {
  const [count, width] = points.shape;
  const codebooks: Matrix[] = [];
  let residuals = points;
  for (const size of sizes) {
    const drawCenters = (): Matrix => {
      const drawn = random.sample(count, size);
      return takeRows(
        residuals,
        indicesBelow(size).map((code) => drawn[code % drawn.length]),
      );
    };
    await withSession(lloydStep(count, width, size), { threads }, async (session) => {
      let centers = drawCenters();
      for (let iteration = 1; iteration <= ITERATIONS; iteration++) {
        const step = await session.run({ residuals, centers, spares: drawCenters() });
        onProgress(codebooks.length * ITERATIONS + iteration, sizes.length * ITERATIONS);
        if (iteration < ITERATIONS) centers = matrixOf(step.centers);
        else residuals = matrixOf(step.residuals);
      }
      codebooks.push(centers);
    });
  }
  return codebooks;
}

/** The int32 codes [point, level] of points [point, width]. */
export function quantize(points: Value, codebooks: readonly Value[]): Value {
  let residuals = points;
  const codes = codebooks.map((centers) => {
    const nearest = nearestCenter(residuals, centers);
    residuals = nearest.residuals;
    return nearest.codes;
  });
  return concat(codes, 1);
}

export function nearestCenter(points: Value, centers: Value): { codes: Value; residuals: Value } {
  const halfSquares = mul(reduceSum(mul(centers, centers), 1), 0.5);
  const closeness = sub(matmul(points, transpose(centers)), halfSquares);
  const codes = topK(closeness, points.graph.constant(BigInt64Array.of(1n)), 1).indices;
  return { codes, residuals: sub(points, gather(centers, reshape(codes, [-1]))) };
}

/** Moves each center to the mean of its points. One that has none starts again from a spare. */
function lloydStep(count: number, width: number, size: number): Record<string, Value> {
  const graph = new Graph();
  const points = graph.input("residuals", "float32", [count, width]);
  const spares = graph.input("spares", "float32", [size, width]);
  const centers = graph.input("centers", "float32", [size, width]);
  const { codes, residuals } = nearestCenter(points, centers);
  return { centers: meansByCode(points, reshape(codes, [count]), size, spares), residuals };
}

/**
 * Codebooks for codes assigned elsewhere. A code's center is the mean residual of its points, and
 * that of an unused code has the number `unused` in every place.
 */
export async function centersOfCodes(
  points: Matrix,
  levels: { codes: Int32Array; size: number }[],
  unused: number,
): Promise<Matrix[]> {
  const graph = new Graph();
  let residuals = unitLength(graph.input("points", "float32", points.shape));
  const codebooks = levels.map(({ codes: data, size }) => {
    const codes = graph.constant(data);
    const centers = meansByCode(residuals, codes, size, unused);
    residuals = sub(residuals, gather(centers, codes));
    return centers;
  });
  const outputs = Object.fromEntries(codebooks.entries());
  return Object.values(await runOnce(outputs, { points })).map(matrixOf);
}

function meansByCode(points: Value, codes: Value, size: number, spares: Operand): Value {
  const allCodes = points.graph.range(size, 1);
  const members = cast(equal(allCodes, codes), "float32"); // [code, point]
  const sizes = reduceSum(members, 1, true);
  return where(less(sizes, 1), spares, div(matmul(members, points), max(sizes, 1)));
}
