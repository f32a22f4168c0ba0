// BM25 over short documents, from an inverted index.

import type { RowSums } from "../engine/row-sums.js";
import { buildSparse, type SparseMatrix } from "../tensor/sparse.js";

export class Bm25 {
  private readonly termNumbers = new Map<string, number>();
  /** [term, document]: what the term adds to the document's score. */
  private readonly postings: SparseMatrix;

  /** Each document is a list of terms. */
  constructor(documents: readonly string[][], { k1 = 1.2, b = 0.75 } = {}) {
    const { termNumbers } = this;
    const holders: number[] = [];
    const counted = documents.map((terms) => {
      const counts = new Map<number, number>();
      for (const term of terms) {
        const number = termNumbers.get(term) ?? termNumbers.size;
        termNumbers.set(term, number);
        if (!counts.has(number)) holders[number] = (holders[number] ?? 0) + 1;
        counts.set(number, (counts.get(number) ?? 0) + 1);
      }
      return counts;
    });
    const meanLength = documents.reduce((sum, { length }) => sum + length, 0) / documents.length;
    const idf = holders.map((count) =>
      Math.log(1 + (documents.length - count + 0.5) / (count + 0.5)),
    );
    this.postings = buildSparse(termNumbers.size, documents.length, (visit) => {
      counted.forEach((counts, document) => {
        const damping = k1 * (1 - b + (b * documents[document].length) / meanLength);
        for (const [term, count] of counts)
          visit(term, document, (idf[term] * count * (k1 + 1)) / (count + damping));
      });
    });
  }

  addScores(query: readonly string[], sums: RowSums): void {
    const { offsets, columns, values } = this.postings;
    for (const term of new Set(query.flatMap((word) => this.termNumbers.get(word) ?? []))) {
      for (let at = offsets[term]; at < offsets[term + 1]; at++) sums.add(columns[at], values[at]);
    }
  }
}
