// The codes, vector and words of every item that a model serves: trained, edited since, or new.

import { grown } from "../../../engine/grow.js";
import type { CodeTable } from "../../../engine/sort.js";
import {
  putQuantized,
  type QuantizedRows,
  quantizedRow,
  takeQuantized,
} from "../../../tensor/quantized.js";
import type { WordRows } from "../../content/word-rows.js";
import { type ModelFile, rowsByItem } from "../../model-file.js";
import type { FirstStage } from "./model.js";
import { WordHolders } from "./word-holders.js";

const noWords = { offsets: new Int32Array(2), terms: new Uint16Array(), weights: new Int8Array() };

export class ItemTable implements CodeTable {
  readonly depth: number;
  readonly codebookSize: number;
  codes: Uint16Array; // [item, level]
  readonly itemNumbers: Int32Array; // [row]
  readonly holders: WordHolders;
  private readonly trainedRows: Int32Array; // [item]
  private readonly trained: QuantizedRows;
  /** The vectors of new and edited items. The model's own are shared, and never written to. */
  private readonly later: QuantizedRows;
  private laterRows = new Int32Array(0); // [item]
  private laterCount = 0;
  private readonly trainedWords: WordRows;
  private readonly laterWords: WordRows[] = []; // [later row]

  constructor({ model, itemNumbers }: Omit<ModelFile<FirstStage>, "kind">) {
    const depth = model.settings.levels;
    this.depth = depth;
    this.codebookSize = model.settings.codebookSize;
    this.itemNumbers = itemNumbers;
    this.trained = model.vectors;
    this.trainedWords = model.words;
    this.holders = new WordHolders(
      model.words,
      itemNumbers,
      model.contentSpace.vocabulary.terms.length,
    );
    this.later = {
      values: new Int8Array(),
      scales: new Float32Array(),
      width: model.settings.width,
    };
    this.trainedRows = rowsByItem(itemNumbers);
    this.codes = new Uint16Array(this.trainedRows.length * depth);
    itemNumbers.forEach((item, row) => {
      for (let level = 0; level < depth; level++) {
        this.codes[item * depth + level] = model.codes[row * depth + level];
      }
    });
  }

  /** -1 for an item that the training did not see. */
  trainedRow(item: number): number {
    return item < this.trainedRows.length ? this.trainedRows[item] : -1;
  }

  /**
   * An item that was deleted before the model heard of it gets zeros, and the request drops it when
   * it loads the page. So does -1, which pads a history.
   */
  vectorsOf(items: Int32Array): QuantizedRows {
    const { later, laterRows } = this;
    const rows = new Int32Array(items.length);
    for (let at = 0; at < rows.length; at++) {
      rows[at] = items[at] < 0 ? -1 : this.trainedRow(items[at]);
    }
    const vectors = takeQuantized(this.trained, rows);
    if (this.laterCount === 0) return vectors;
    items.forEach((item, at) => {
      if (laterRows[item] >= 0) putQuantized(vectors, at, quantizedRow(later, laterRows[item]));
    });
    return vectors;
  }

  /** A table, and the item's row in it. */
  wordsOf(item: number): [WordRows, number] {
    if (this.laterCount > 0 && this.laterRows[item] >= 0)
      return [this.laterWords[this.laterRows[item]], 0];
    const row = this.trainedRow(item);
    return row < 0 ? [noWords, 0] : [this.trainedWords, row];
  }

  /** Until they are set, new items have codes of zero. */
  makeRoom(itemCount: number): void {
    this.laterRows = grown(this.laterRows, itemCount, -1);
    this.codes = grown(this.codes, itemCount * this.depth);
  }

  set(item: number, codes: Int32Array, vector: QuantizedRows, words: WordRows): void {
    const { later } = this;
    this.makeRoom(item + 1);
    if (this.laterRows[item] < 0) this.laterRows[item] = this.laterCount++;
    later.values = grown(later.values, this.laterCount * later.width);
    later.scales = grown(later.scales, this.laterCount);
    putQuantized(later, this.laterRows[item], vector);
    this.holders.replace(item, this.laterWords[this.laterRows[item]], words);
    this.laterWords[this.laterRows[item]] = words;
    this.codes.set(codes, item * this.depth);
  }

  /** Of an item that is gone, which must not count among its words' holders. */
  dropWords(item: number): void {
    const row = this.laterRows[item] ?? -1;
    if (row < 0) return;
    this.holders.replace(item, this.laterWords[row], noWords);
    this.laterWords[row] = noWords;
  }
}
