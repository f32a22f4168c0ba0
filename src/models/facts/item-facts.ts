// What a training counted about items, beside what its network learned: their events, their words,
// and which follow which. Sources and signals read it.

import { RowSums } from "../../engine/row-sums.js";
import { attributeColumnsOf, type Vocabulary } from "../../search/tf-idf.js";
import type { SparseMatrix } from "../../tensor/sparse.js";
import type { WordRows } from "../content/word-rows.js";
import { rowsByItem } from "../model-file.js";
import type { Transitions } from "../transitions.js";

/** Plain data, which passes between threads. A row is an item's place in the training data. */
export interface FactTables {
  itemNumbers: Int32Array; // [row]
  eventCounts: Int32Array; // [row]
  transitions: Transitions;
  words: WordRows;
  /** Which items hold each rare term. */
  holders: SparseMatrix; // [term, item]
  /** 1 for a term that stands for an attribute's whole value. */
  isAttribute: Uint8Array; // [term]
}

/** A term of more items says little, and would make a request's cost grow with the catalog. */
const mostHolders = 512;
const noWords = { offsets: new Int32Array(2), terms: new Uint16Array(), weights: new Int8Array() };

export function factTablesOf(
  { itemNumbers, eventCounts, transitions, words }: Omit<FactTables, "holders" | "isAttribute">,
  vocabulary: Vocabulary,
): FactTables {
  const isAttribute = attributeColumnsOf(vocabulary);
  const counts = new Int32Array(isAttribute.length);
  for (let at = 0; at < words.terms.length; at++) counts[words.terms[at]]++;
  const holders = rareHolders(words, itemNumbers, counts);
  return { itemNumbers, eventCounts, transitions, words, holders, isAttribute };
}

/** `counts` has how many items hold each term. With those, one pass over the words is enough. */
function rareHolders(
  { offsets: starts, terms, weights }: WordRows,
  itemNumbers: Int32Array,
  counts: Int32Array,
): SparseMatrix {
  const offsets = new Int32Array(counts.length + 1);
  for (const [term, count] of counts.entries())
    offsets[term + 1] = offsets[term] + (count <= mostHolders ? count : 0);
  const columns = new Int32Array(offsets[counts.length]);
  const values = new Float32Array(columns.length);
  const next = offsets.slice();
  for (let row = 0; row < itemNumbers.length; row++) {
    for (let at = starts[row]; at < starts[row + 1]; at++) {
      const term = terms[at];
      if (counts[term] > mostHolders) continue;
      columns[next[term]] = itemNumbers[row];
      values[next[term]++] = weights[at];
    }
  }
  return { offsets, columns, values, columnCount: itemNumbers.length };
}

export class ItemFacts {
  private readonly rows: Int32Array; // [item]
  /** Of the items that are new or edited since the training, each as a table of one row. */
  private readonly laterWords = new Map<number, WordRows>();
  /** For each term, the weight that it has in each of those items. */
  private readonly laterHolders: Map<number, number>[] = [];
  private readonly likeness: RowSums; // [item]

  constructor(readonly tables: FactTables) {
    this.rows = rowsByItem(tables.itemNumbers);
    this.likeness = new RowSums(this.rows.length);
  }

  /** -1 for an item that the training did not see. */
  rowOf(item: number): number {
    return item < this.rows.length ? this.rows[item] : -1;
  }

  /** Whether any item has come since the training, or has had its words edited. */
  get hasChanges(): boolean {
    return this.laterWords.size > 0;
  }

  /** A table, and the item's row in it. */
  wordsOf(item: number): [WordRows, number] {
    const later = this.laterWords.size > 0 && this.laterWords.get(item);
    if (later) return [later, 0];
    const row = this.rowOf(item);
    return row < 0 ? [noWords, 0] : [this.tables.words, row];
  }

  /** By item, how strongly it holds these terms. The next call overwrites the result. */
  holdersOf(terms: [term: number, weight: number][]): RowSums {
    const { likeness } = this;
    const { offsets, columns, values } = this.tables.holders;
    likeness.clear();
    for (const [term, share] of terms) {
      for (let at = offsets[term]; at < offsets[term + 1]; at++) {
        likeness.add(columns[at], share * values[at]);
      }
      const later = this.laterHolders[term];
      if (!later || later.size > mostHolders) continue;
      for (const [item, weight] of later) likeness.add(item, share * weight);
    }
    return likeness;
  }

  setWords(item: number, words: WordRows): void {
    for (const term of this.laterWords.get(item)?.terms ?? []) this.laterHolders[term].delete(item);
    words.terms.forEach((term, at) => {
      this.laterHolders[term] ??= new Map();
      this.laterHolders[term].set(item, words.weights[at]);
    });
    this.laterWords.set(item, words);
    this.likeness.makeRoom(item + 1);
  }

  /** Of an item that is gone, which must not count among its words' holders. */
  dropWords(item: number): void {
    if (this.laterWords.has(item)) this.setWords(item, noWords);
  }
}
