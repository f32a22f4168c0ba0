// Every item's TF-IDF vector, at three bytes a term, in memory that all threads share.

import type { SparseMatrix } from "../../tensor/sparse.js";

/** The stored byte that stands for a weight of 1. */
export const fullWeight = 127;

/** CSR layout: row r has the terms from offsets[r] up to offsets[r + 1]. */
export interface WordRows {
  offsets: Int32Array; // [row + 1]
  terms: Uint16Array; // [entry]
  weights: Int8Array; // [entry]
}

export function wordRowsOf({ offsets, columns, values }: SparseMatrix): WordRows {
  const weights = new Int8Array(values.length).map((_, at) => Math.round(values[at] * fullWeight));
  return { offsets, terms: new Uint16Array(columns), weights };
}

export function joinWordRows(blocks: WordRows[]): WordRows {
  const rowCount = blocks.reduce((sum, { offsets }) => sum + offsets.length - 1, 0);
  const entryCount = blocks.reduce((sum, { terms }) => sum + terms.length, 0);
  const all = {
    offsets: new Int32Array(new SharedArrayBuffer(4 * (rowCount + 1))),
    terms: new Uint16Array(new SharedArrayBuffer(2 * entryCount)),
    weights: new Int8Array(new SharedArrayBuffer(entryCount)),
  };
  let row = 0;
  for (const { offsets, terms, weights } of blocks) {
    const start = all.offsets[row];
    all.terms.set(terms, start);
    all.weights.set(weights, start);
    for (const end of offsets.subarray(1)) all.offsets[++row] = start + end;
  }
  return all;
}

/** A copy of one row, as a table of its own. */
export function wordRow({ offsets, terms, weights }: WordRows, row: number): WordRows {
  const [start, end] = [offsets[row], offsets[row + 1]];
  return {
    offsets: Int32Array.of(0, end - start),
    terms: terms.slice(start, end),
    weights: weights.slice(start, end),
  };
}
