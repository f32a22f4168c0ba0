// Weighs a document's terms by how often it has them and how few other documents do.

import { countByFrequency } from "../group-by.js";
import type { SparseMatrix } from "../tensor/sparse.js";

export interface Vocabulary {
  terms: string[];
  idf: Float32Array; // [term]
}

const MAX_TERMS = 20_000;
/** Terms of a single document relate it to no other, so they only fill up a small vocabulary. */
const SMALL_VOCABULARY = 1_000;

/** Each document is a list of terms. */
export function fitVocabulary(documents: readonly string[][]): Vocabulary {
  const counts = countByFrequency(documents.flatMap((terms) => [...new Set(terms)]));
  const kept = counts.filter(
    ([, count], rank) => rank < (count > 1 ? MAX_TERMS : SMALL_VOCABULARY),
  );
  return {
    terms: kept.map(([term]) => term),
    idf: Float32Array.from(kept, ([, count]) => 1 + Math.log((1 + documents.length) / (1 + count))),
  };
}

/** Gives a row of length 1 for each document, or an empty one if none of its terms is known. */
export function createTfIdf(vocabulary: Vocabulary): (documents: string[][]) => SparseMatrix {
  const { terms, idf } = vocabulary;
  const columnOf = new Map(terms.map((term, column) => [term, column]));
  const counts = new Int32Array(terms.length);
  return (documents: string[][]): SparseMatrix => {
    const offsets = new Int32Array(documents.length + 1);
    const columns: number[] = [];
    const values: number[] = [];
    for (const [row, document] of documents.entries()) {
      for (const term of document) {
        const column = columnOf.get(term);
        if (column !== undefined && counts[column]++ === 0) columns.push(column);
      }
      const own = columns.slice(offsets[row]);
      const weights = own.map((column) => (1 + Math.log(counts[column])) * idf[column]);
      const length = Math.hypot(...weights);
      for (const weight of weights) values.push(weight / length);
      for (const column of own) counts[column] = 0;
      offsets[row + 1] = columns.length;
    }
    return {
      offsets,
      columns: Int32Array.from(columns),
      values: Float32Array.from(values),
      columnCount: terms.length,
    };
  };
}
