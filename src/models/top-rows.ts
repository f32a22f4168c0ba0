// The best rows of a whole catalog for many queries at once, by dot product, as validation needs.

import { BestItems } from "../engine/best-items.js";
import { Graph } from "../tensor/graph.js";
import { indicesBelow, type Matrix, rowRange } from "../tensor/matrix.js";
import { matmul, transpose } from "../tensor/ops.js";
import {
  dequantized,
  type QuantizedRows,
  quantizedFeeds,
  quantizedInput,
  takeQuantized,
} from "../tensor/quantized.js";
import { floatsOf, type SessionOptions, withSession } from "../tensor/session.js";

const queriesPerRun = 256;
const rowsPerRun = 4_096;
const pairsPerCheck = 3e8;

/** How many cases one check of validation can afford in a catalog of this size. */
export function casesPerCheck(rowCount: number): number {
  return Math.max(2_000, Math.floor(pairsPerCheck / rowCount));
}

/** For each query its best `count` rows, best first, less those that `maskedOf` names. */
export function topRows(
  queries: Matrix, // [query, width]
  vectors: QuantizedRows,
  count: number,
  maskedOf: (query: number) => Iterable<number>,
  options: SessionOptions & { onProgress?(done: number, total: number): void } = {},
): Promise<Int32Array[]> {
  const [queryCount, width] = queries.shape;
  const all = indicesBelow(vectors.scales.length);
  const graph = new Graph();
  const rows = dequantized(quantizedInput(graph, "rows", ["row", width]));
  const products = matmul(graph.input("queries", "float32", ["query", width]), transpose(rows));
  return withSession({ products }, options, async (session) => {
    const lists: Int32Array[] = [];
    for (let first = 0; first < queryCount; first += queriesPerRun) {
      const some = rowRange(queries, first, first + queriesPerRun);
      const masked = Array.from({ length: some.shape[0] }, (_, at) => [...maskedOf(first + at)]);
      const bests = masked.map(() => new BestItems(count));
      for (let from = 0; from < all.length; from += rowsPerRun) {
        const block = takeQuantized(vectors, all.subarray(from, from + rowsPerRun));
        const outputs = await session.run({ queries: some, ...quantizedFeeds("rows", block) });
        const size = block.scales.length;
        bests.forEach((best, at) => {
          const scores = floatsOf(outputs.products).subarray(at * size, (at + 1) * size);
          offerAll(best, scores, from, masked[at]);
        });
      }
      for (const best of bests) lists.push(Int32Array.from(best.best(), ({ item }) => item));
      options.onProgress?.(lists.length, queryCount);
    }
    return lists;
  });
}

function offerAll(best: BestItems, scores: Float32Array, firstRow: number, masked: number[]): void {
  for (const row of masked) {
    if (row >= firstRow && row < firstRow + scores.length) scores[row - firstRow] = -Infinity;
  }
  for (let at = 0; at < scores.length; at++) {
    if (scores[at] > -Infinity) best.offer(firstRow + at, scores[at]);
  }
}
