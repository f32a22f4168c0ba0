// The codes and vector of every item that a model serves: trained, edited since, or new.

import { grown } from "../../engine/grow.js";
import type { CodeTable } from "../../engine/sort.js";
import type { Tensor } from "../../tensor/graph.js";
import type { ModelFile } from "../model-file.js";
import type { GenerativeModel } from "./model.js";

export class ItemTable implements CodeTable {
  readonly depth: number;
  readonly codebookSize: number;
  codes: Uint16Array; // [item, level]
  private readonly width: number;
  private readonly trainedRows: Int32Array; // [item]
  private rows: Int32Array; // [item]
  private vectors: Float32Array; // [row, width]
  private rowCount: number;
  private version = 0;

  constructor({ model, itemNumbers }: ModelFile<GenerativeModel>) {
    const itemCount = itemNumbers.reduce((most, item) => Math.max(most, item + 1), 0);
    this.depth = model.levels;
    this.codebookSize = model.codebookSize;
    this.width = model.width;
    this.vectors = model.vectors;
    this.rowCount = itemNumbers.length;
    this.codes = new Uint16Array(itemCount * this.depth);
    this.trainedRows = new Int32Array(itemCount).fill(-1);
    itemNumbers.forEach((item, row) => {
      this.trainedRows[item] = row;
      this.codes.set(
        model.codes.subarray(row * this.depth, (row + 1) * this.depth),
        item * this.depth,
      );
    });
    this.rows = this.trainedRows.slice();
  }

  /** -1 for an item that the training did not see. */
  trainedRow(item: number): number {
    return this.trainedRows[item] ?? -1;
  }

  /**
   * An item that was deleted before the model heard of it has no row. It borrows the first, and
   * the request drops it when it loads the page.
   */
  rowsOf(items: ArrayLike<number>): Int32Array {
    const rows = new Int32Array(items.length);
    for (let at = 0; at < rows.length; at++) rows[at] = Math.max(0, this.rows[items[at]] ?? 0);
    return rows;
  }

  vectorTensor(): Tensor {
    const { vectors, width, version } = this;
    return { data: vectors, shape: [vectors.length / width, width], version };
  }

  /** Until they are set, new items have codes of zero. */
  makeRoom(itemCount: number): void {
    this.rows = grown(this.rows, itemCount, -1);
    this.codes = grown(this.codes, itemCount * this.depth);
  }

  set(item: number, codes: Int32Array, vector: Float32Array): void {
    // A trained row is never overwritten: the next edit of its item starts from it again.
    if (this.rows[item] === this.trainedRow(item)) this.rows[item] = this.addRow();
    this.vectors.set(vector, this.rows[item] * this.width);
    this.version++;
    this.codes.set(codes, item * this.depth);
  }

  private addRow(): number {
    if (this.rowCount * this.width === this.vectors.length) {
      this.vectors = grown(this.vectors, Math.ceil(this.rowCount * 1.25 + 1) * this.width);
    }
    return this.rowCount++;
  }
}
