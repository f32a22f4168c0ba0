// The codes and the vector of every item that a model serves: trained, edited since, or new.

import { grown } from "../../../engine/grow.js";
import type { CodeTable } from "../../../engine/sort.js";
import {
  putQuantized,
  type QuantizedRows,
  quantizedRow,
  takeQuantized,
} from "../../../tensor/quantized.js";
import { type ModelFile, rowsByItem } from "../../model-file.js";
import type { FirstStage } from "./model.js";

export class ItemTable implements CodeTable {
  readonly depth: number;
  readonly codebookSize: number;
  readonly firstCodebookSize: number | undefined;
  codes: Uint16Array; // [item, level]
  private readonly trainedRows: Int32Array; // [item]
  private readonly trained: QuantizedRows;
  /** The vectors of new and edited items. The model's own are shared, and never written to. */
  private readonly later: QuantizedRows;
  private laterRows = new Int32Array(0); // [item]
  private laterCount = 0;

  constructor({ model, itemNumbers }: Omit<ModelFile<FirstStage>, "kind">) {
    const { levels: depth, codebookSize, width } = model.settings;
    this.depth = depth;
    this.codebookSize = codebookSize;
    this.firstCodebookSize = model.settings.firstCodebookSize;
    this.trained = model.vectors;
    this.later = { values: new Int8Array(), scales: new Float32Array(), width };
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

  /** Until they are set, new items have codes of zero. */
  makeRoom(itemCount: number): void {
    this.laterRows = grown(this.laterRows, itemCount, -1);
    this.codes = grown(this.codes, itemCount * this.depth);
  }

  set(item: number, codes: Int32Array, vector: QuantizedRows): void {
    const { later } = this;
    this.makeRoom(item + 1);
    if (this.laterRows[item] < 0) this.laterRows[item] = this.laterCount++;
    later.values = grown(later.values, this.laterCount * later.width);
    later.scales = grown(later.scales, this.laterCount);
    putQuantized(later, this.laterRows[item], vector);
    this.codes.set(codes, item * this.depth);
  }
}
