// The best rows of a table for many queries at once, by dot product.

import { BestItems, type ScoredItem } from "../engine/best-items.js";
import { Graph } from "../tensor/graph.js";
import { atLeastTwoRows, indicesBelow, type Matrix, rowRange } from "../tensor/matrix.js";
import { matmul, mul, transpose } from "../tensor/ops.js";
import {
  type QuantizedRows,
  quantizedFeeds,
  quantizedInput,
  takeQuantized,
} from "../tensor/quantized.js";
import { compile, floatsOf, type Session, type SessionOptions } from "../tensor/session.js";

const queriesPerRun = 256;
const rowsPerRun = 4_096;
const pairsPerCheck = 3e8;

type MaskedOf = (query: number) => Iterable<number>;

export class RowScorer {
  private constructor(
    private readonly session: Session,
    private readonly vectors: QuantizedRows,
  ) {}

  static async compile(vectors: QuantizedRows, options?: SessionOptions): Promise<RowScorer> {
    const graph = new Graph();
    const { values, scales } = quantizedInput(graph, "rows", ["row", vectors.width]);
    const queries = graph.input("queries", "float32", ["query", vectors.width]);
    const products = mul(matmul(queries, transpose(values)), scales);
    return new RowScorer(await compile({ products }, options), vectors);
  }

  /** For each query the best `count` of `rows`, best first, less those that `maskedOf` names. */
  async best(
    queries: Matrix,
    rows: Int32Array,
    count: number,
    maskedOf: MaskedOf,
  ): Promise<ScoredItem[][]> {
    const masks = Array.from({ length: queries.shape[0] }, (_, query) => new Set(maskedOf(query)));
    const bests = masks.map(() => new BestItems(count));
    const padded = atLeastTwoRows(queries);
    for (let from = 0; from < rows.length; from += rowsPerRun) {
      const block = rows.subarray(from, from + rowsPerRun);
      // With one row, rounding would depend on the query's place in the batch, so add a blank row.
      const fed = block.length === 1 ? Int32Array.of(block[0], -1) : block;
      const feeds = quantizedFeeds("rows", takeQuantized(this.vectors, fed));
      const products = floatsOf((await this.session.run({ queries: padded, ...feeds })).products);
      for (const [query, best] of bests.entries()) {
        const scores = products.subarray(query * fed.length);
        best.offerAll(block, scores, (row) => !masks[query].has(row));
      }
    }
    return bests.map((best) => best.best());
  }

  release(): Promise<void> {
    return this.session.release();
  }
}

/** How many cases one check of validation can afford in a catalog of this size. */
export function casesPerCheck(rowCount: number): number {
  return Math.max(2_000, Math.floor(pairsPerCheck / rowCount));
}

/** As `RowScorer.best`, for any number of queries, in the whole table. */
export async function topRows(
  queries: Matrix,
  vectors: QuantizedRows,
  count: number,
  maskedOf: MaskedOf,
  options: SessionOptions & { onProgress(done: number, total: number): void },
): Promise<Int32Array[]> {
  const scorer = await RowScorer.compile(vectors, options);
  const all = indicesBelow(vectors.scales.length);
  const lists: Int32Array[] = [];
  try {
    for (let first = 0; first < queries.shape[0]; first += queriesPerRun) {
      const some = rowRange(queries, first, first + queriesPerRun);
      for (const list of await scorer.best(some, all, count, (at) => maskedOf(first + at))) {
        lists.push(Int32Array.from(list, ({ item }) => item));
      }
      options.onProgress(lists.length, queries.shape[0]);
    }
  } finally {
    await scorer.release();
  }
  return lists;
}
