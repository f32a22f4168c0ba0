// Many lists of row numbers, each under a key, as links in flat arrays. A row is in at most one of them.

import { grown } from "../../engine/grow.js";

/** Stands for no row, as at the end of a list, and for no key. */
export const none = -1;

export class Chains {
  private firsts = new Int32Array(0); // [key]
  private lasts = new Int32Array(0); // [key]
  private lengths = new Int32Array(0); // [key]
  private previous = new Int32Array(0); // [row]
  private next = new Int32Array(0); // [row]

  firstOf(key: number): number {
    return this.lengthOf(key) === 0 ? none : this.firsts[key];
  }

  lastOf(key: number): number {
    return this.lengthOf(key) === 0 ? none : this.lasts[key];
  }

  lengthOf(key: number): number {
    return key >= 0 && key < this.lengths.length ? this.lengths[key] : 0;
  }

  before(row: number): number {
    return this.previous[row];
  }

  after(row: number): number {
    return this.next[row];
  }

  rowsOf(key: number): number[] {
    const rows: number[] = [];
    for (let row = this.firstOf(key); row !== none; row = this.next[row]) rows.push(row);
    return rows;
  }

  /** After `none` is at the front. */
  insert(key: number, row: number, after: number): void {
    this.makeRoom(key, row);
    const following = after === none ? this.firstOf(key) : this.next[after];
    this.link(key, after, row);
    this.link(key, row, following);
    this.lengths[key]++;
  }

  remove(key: number, row: number): void {
    this.link(key, this.previous[row], this.next[row]);
    this.lengths[key]--;
  }

  private link(key: number, left: number, right: number): void {
    if (left === none) this.firsts[key] = right;
    else this.next[left] = right;
    if (right === none) this.lasts[key] = left;
    else this.previous[right] = left;
  }

  private makeRoom(key: number, row: number): void {
    if (key >= this.lengths.length) {
      this.firsts = grown(this.firsts, key + 1);
      this.lasts = grown(this.lasts, key + 1);
      this.lengths = grown(this.lengths, key + 1);
    }
    if (row >= this.next.length) {
      this.previous = grown(this.previous, row + 1);
      this.next = grown(this.next, row + 1);
    }
  }
}
