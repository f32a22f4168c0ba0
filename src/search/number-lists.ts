// Millions of lists of numbers, outside the JavaScript heap. A short list lies in a page that it
// shares with others, and costs eight bytes besides its numbers.

import { grown } from "../engine/grow.js";

const pageBits = 16;
const pageMask = (1 << pageBits) - 1;
/** A longer list has an array of its own. There are few of those. */
const longestShared = 1_024;
const none = new Int32Array(0);

export class NumberLists {
  private lengths = new Int32Array(0); // [list]
  /** For a short list: its page, and its place in that page. */
  private addresses = new Int32Array(0); // [list]
  private readonly pages: Int32Array[] = [];
  private end = 0;
  /** The places that lists have left, by their size. */
  private readonly vacated = new Map<number, number[]>();
  private readonly long = new Map<number, Int32Array>();

  lengthOf(list: number): number {
    return list < this.lengths.length ? this.lengths[list] : 0;
  }

  /** A view, which is good until the next write. */
  get(list: number): Int32Array {
    const length = this.lengthOf(list);
    if (length === 0) return none;
    if (length > longestShared) return (this.long.get(list) as Int32Array).subarray(0, length);
    const start = this.addresses[list] & pageMask;
    return this.pages[this.addresses[list] >>> pageBits].subarray(start, start + length);
  }

  set(list: number, numbers: ArrayLike<number>): void {
    this.resize(list, numbers.length);
    for (let at = 0; at < numbers.length; at++) this.write(list, at, numbers[at]);
  }

  push(list: number, number: number): void {
    const length = this.lengthOf(list);
    this.resize(list, length + 1);
    this.write(list, length, number);
  }

  /** The number must be there. The last one takes its place. */
  remove(list: number, number: number): void {
    const numbers = this.get(list);
    numbers[numbers.lastIndexOf(number)] = numbers[numbers.length - 1];
    this.resize(list, numbers.length - 1);
  }

  private write(list: number, at: number, number: number): void {
    const address = this.addresses[list];
    if (this.lengths[list] > longestShared) (this.long.get(list) as Int32Array)[at] = number;
    else this.pages[address >>> pageBits][(address & pageMask) + at] = number;
  }

  /** Moves the list if its room no longer suits it. */
  private resize(list: number, length: number): void {
    this.lengths = grown(this.lengths, list + 1);
    this.addresses = grown(this.addresses, list + 1);
    const [before, after] = [roomFor(this.lengths[list]), roomFor(length)];
    if (before === after) {
      this.lengths[list] = length;
      return;
    }
    const kept = this.lengths[list] > 0 ? this.get(list).subarray(0, length) : undefined;
    if (before > longestShared) this.long.delete(list);
    else if (before > 0) this.vacatedOf(before).push(this.addresses[list]);
    if (after > longestShared) this.long.set(list, new Int32Array(after));
    else if (after > 0) this.addresses[list] = this.vacatedOf(after).pop() ?? this.claim(after);
    this.lengths[list] = length;
    if (kept) this.get(list).set(kept);
  }

  private vacatedOf(room: number): number[] {
    if (!this.vacated.has(room)) this.vacated.set(room, []);
    return this.vacated.get(room) as number[];
  }

  private claim(room: number): number {
    if (this.end + room > this.pages.length << pageBits) {
      this.end = this.pages.length << pageBits;
      this.pages.push(new Int32Array(1 << pageBits));
    }
    this.end += room;
    return this.end - room;
  }
}

/** Rounded up to three binary digits, which wastes less than a quarter. */
function roomFor(length: number): number {
  const step = 1 << Math.max(0, 29 - Math.clz32(length));
  return (length + step - 1) & -step;
}
