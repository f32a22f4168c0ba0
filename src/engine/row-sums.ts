// Adds up positive scores for a few rows of a large table. Clearing it visits only those rows.

import { BestItems } from "./best-items.js";
import { grown } from "./grow.js";

export class RowSums {
  values: Float32Array; // [row]
  // Kept from one use to the next. An array that is emptied would have to grow again each time.
  private rows = new Int32Array(64);
  private rowCount = 0;

  constructor(rowCount: number) {
    this.values = new Float32Array(rowCount);
  }

  makeRoom(rowCount: number): void {
    this.values = grown(this.values, rowCount);
  }

  /** The rows that have a sum, until the next `clear`. */
  get touched(): Int32Array {
    return this.rows.subarray(0, this.rowCount);
  }

  add(row: number, value: number): void {
    if (this.values[row] === 0) {
      if (this.rowCount === this.rows.length) this.rows = grown(this.rows, 2 * this.rowCount);
      this.rows[this.rowCount++] = row;
    }
    this.values[row] += value;
  }

  /** Best first. */
  best(count: number, isAllowed?: (row: number) => boolean): number[] {
    const { values, rows, rowCount } = this;
    const best = new BestItems(count);
    for (let at = 0; at < rowCount; at++) {
      const row = rows[at];
      if (values[row] >= best.floor && (!isAllowed || isAllowed(row))) best.offer(row, values[row]);
    }
    return best.items();
  }

  clear(): void {
    const { values, rows, rowCount } = this;
    for (let at = 0; at < rowCount; at++) values[rows[at]] = 0;
    this.rowCount = 0;
  }
}
