// Which items hold each rare term.

import type { RowSums } from "../../engine/row-sums.js";
import { buildSparse, type SparseMatrix } from "../../tensor/sparse.js";
import type { WordRows } from "../content/word-rows.js";

/** A term of more items says little, and would make a request's cost grow with the catalog. */
const mostHolders = 512;

/** [term, item] */
export function holdersOf(
  { offsets, terms, weights }: WordRows,
  itemNumbers: Int32Array,
  termCount: number,
): SparseMatrix {
  const counts = new Int32Array(termCount);
  for (let at = 0; at < terms.length; at++) counts[terms[at]]++;
  return buildSparse(termCount, itemNumbers.length, (visit) => {
    for (let row = 0; row < itemNumbers.length; row++) {
      for (let at = offsets[row]; at < offsets[row + 1]; at++) {
        if (counts[terms[at]] <= mostHolders) visit(terms[at], itemNumbers[row], weights[at]);
      }
    }
  });
}

export class WordHolders {
  /** For each term, the weight that it has in each new or edited item. */
  private readonly later: Map<number, number>[] = [];

  constructor(private readonly trained: SparseMatrix) {}

  /** Both are tables of one row. */
  replace(item: number, before: WordRows | undefined, after: WordRows): void {
    for (const term of before?.terms ?? []) this.later[term].delete(item);
    after.terms.forEach((term, at) => {
      this.later[term] ??= new Map();
      this.later[term].set(item, after.weights[at]);
    });
  }

  /** Adds to each holder the term's weight in it, times `share`. */
  addHolders(sums: RowSums, term: number, share: number): void {
    const { offsets, columns, values } = this.trained;
    for (let at = offsets[term]; at < offsets[term + 1]; at++) {
      sums.add(columns[at], share * values[at]);
    }
    const later = this.later[term];
    if (!later || later.size > mostHolders) return;
    for (const [item, weight] of later) sums.add(item, share * weight);
  }
}
