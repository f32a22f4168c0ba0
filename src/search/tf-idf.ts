// Weighs a document's terms by how often it has them and how few other documents do.

import { once } from "es-toolkit/function";
import { countByFrequency } from "../group-by.js";
import type { SparseMatrix } from "../tensor/sparse.js";
import {
  bucketCount,
  bucketOf,
  createWordSplitter,
  firstAttributeBucket,
  isAttributeTerm,
} from "./unknown-terms.js";

export interface Vocabulary {
  terms: string[];
  /** For each term, and then for each bucket of unknown terms. A model of format 2 has no buckets. */
  idf: Float32Array; // [column]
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
  const holders = new Float32Array(kept.length + bucketCount);
  for (const [rank, [term, count]] of counts.entries())
    holders[rank < kept.length ? rank : kept.length + bucketOf(term)] += count;
  return {
    terms: kept.map(([term]) => term),
    idf: holders.map((count) => 1 + Math.log((1 + documents.length) / (1 + Math.max(1, count)))),
  };
}

/** 1 for each column that stands for an attribute's whole value. */
export function attributeColumnsOf({ terms, idf }: Vocabulary): Uint8Array {
  return new Uint8Array(idf.length).map((_, at) =>
    Number(
      at < terms.length ? isAttributeTerm(terms[at]) : at - terms.length >= firstAttributeBucket,
    ),
  );
}

/** Gives a row of length 1 for each document, or an empty one if it has no terms. */
export function createTfIdf(vocabulary: Vocabulary): (documents: string[][]) => SparseMatrix {
  const { terms, idf } = vocabulary;
  const columnOf = new Map(terms.map((term, column) => [term, column]));
  const partsOf = once(() => createWordSplitter(terms));
  const standInsFor = (term: string): number[] =>
    idf.length === terms.length
      ? []
      : [
          terms.length + bucketOf(term),
          ...partsOf()(term).map((part) => columnOf.get(part) as number),
        ];
  const counts = new Int32Array(idf.length);
  return (documents: string[][]): SparseMatrix => {
    const offsets = new Int32Array(documents.length + 1);
    const columns: number[] = [];
    const values: number[] = [];
    for (const [row, document] of documents.entries()) {
      for (const term of document) {
        const known = columnOf.get(term);
        for (const column of known === undefined ? standInsFor(term) : [known])
          if (counts[column]++ === 0) columns.push(column);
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
      columnCount: idf.length,
    };
  };
}
