// What a training counted about items, beside what its network learned: their events, their words,
// and which follow which. Sources and signals read it.

import { RowSums } from "../../engine/row-sums.js";
import type { SparseMatrix } from "../../tensor/sparse.js";
import type { WordRows } from "../content/word-rows.js";
import { rowsByItem } from "../model-file.js";
import type { Transitions } from "../transitions.js";
import { holdersOf, WordHolders } from "./word-holders.js";

/** Plain data, which passes between threads. A row is an item's place in the training data. */
export interface FactTables {
  itemNumbers: Int32Array; // [row]
  eventCounts: Int32Array; // [row]
  transitions: Transitions;
  words: WordRows;
  holders: SparseMatrix; // [term, item]
  /** 1 for a term that stands for an attribute's whole value. */
  isAttribute: Uint8Array; // [term]
}

const noWords = { offsets: new Int32Array(2), terms: new Uint16Array(), weights: new Int8Array() };

export function factTablesOf(
  { itemNumbers, eventCounts, transitions, words }: Omit<FactTables, "holders" | "isAttribute">,
  terms: string[],
): FactTables {
  const holders = holdersOf(words, itemNumbers, terms.length);
  const isAttribute = Uint8Array.from(terms, (term) => Number(term.includes("=")));
  return { itemNumbers, eventCounts, transitions, words, holders, isAttribute };
}

export class ItemFacts {
  private readonly rows: Int32Array; // [item]
  private readonly holders: WordHolders;
  /** Of the items that are new or edited since the training, each as a table of one row. */
  private readonly laterWords = new Map<number, WordRows>();
  private readonly likeness: RowSums; // [item]

  constructor(readonly tables: FactTables) {
    this.rows = rowsByItem(tables.itemNumbers);
    this.holders = new WordHolders(tables.holders);
    this.likeness = new RowSums(this.rows.length);
  }

  /** -1 for an item that the training did not see. */
  rowOf(item: number): number {
    return item < this.rows.length ? this.rows[item] : -1;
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
    this.likeness.clear();
    for (const [term, weight] of terms) this.holders.addHolders(this.likeness, term, weight);
    return this.likeness;
  }

  setWords(item: number, words: WordRows): void {
    this.holders.replace(item, this.laterWords.get(item), words);
    this.laterWords.set(item, words);
    this.likeness.makeRoom(item + 1);
  }

  /** Of an item that is gone, which must not count among its words' holders. */
  dropWords(item: number): void {
    if (this.laterWords.has(item)) this.setWords(item, noWords);
  }
}
