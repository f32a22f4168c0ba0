// Adds up positive scores for a few rows of a large table. Clearing it visits only those rows.

import { BestItems } from "./best-items.js";
import { grown } from "./grow.js";

export class RowSums {
  values: Float32Array; // [row]
  /** The rows that have a sum. */
  readonly touched: number[] = [];

  constructor(rowCount: number) {
    this.values = new Float32Array(rowCount);
  }

  makeRoom(rowCount: number): void {
    this.values = grown(this.values, rowCount);
  }

  add(row: number, value: number): void {
    if (this.values[row] === 0) this.touched.push(row);
    this.values[row] += value;
  }

  /** Best first. */
  best(count: number, isAllowed?: (row: number) => boolean): number[] {
    const best = new BestItems(count);
    for (const row of this.touched)
      if (this.values[row] >= best.floor && (isAllowed?.(row) ?? true))
        best.offer(row, this.values[row]);
    return best.best().map(({ item }) => item);
  }

  clear(): void {
    for (const row of this.touched) this.values[row] = 0;
    this.touched.length = 0;
  }
}
