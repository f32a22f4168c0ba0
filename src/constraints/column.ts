// One attribute of all items, as codes into a dictionary of its distinct values. A test then runs
// once per value, and an item costs two array reads.

import { Bitmap } from "../engine/bitmap.js";
import { type Cell, scalarOf, Time } from "./cells.js";

// In pages, so that an attribute that few items have takes little memory.
const pageBits = 10;
const pageMask = (1 << pageBits) - 1;
const blankPage = new Int32Array(1 << pageBits);

export class Column {
  private readonly pages: Int32Array[] = [];
  /** Code 0 is a missing value. */
  private readonly cells: Cell[] = [undefined];
  private readonly counts: number[] = [0];
  private readonly codes = new Map<unknown, number>();
  private readonly listCodes = new Map<unknown, number>();
  private readonly freeCodes: number[] = [];

  get isEmpty(): boolean {
    return this.codes.size + this.listCodes.size === 0;
  }

  /** The item's own value, else that of its parent, which is -1 if it has none. */
  get(item: number, parent: number): Cell {
    return this.cells[this.codeAt(item) || (parent < 0 ? 0 : this.codeAt(parent))];
  }

  /** The item must have no value here. */
  add(item: number, cell: Cell): void {
    const [codes, key] = this.entryOf(cell);
    let code = codes.get(key);
    if (code === undefined) {
      code = this.freeCodes.pop() ?? this.cells.length;
      codes.set(key, code);
      this.cells[code] = cell;
      this.counts[code] = 0;
    }
    this.counts[code]++;
    const page = item >>> pageBits;
    while (this.pages.length <= page) this.pages.push(blankPage);
    if (this.pages[page] === blankPage) this.pages[page] = blankPage.slice();
    this.pages[page][item & pageMask] = code;
  }

  remove(item: number): void {
    const code = this.codeAt(item);
    if (code === 0) return;
    this.pages[item >>> pageBits][item & pageMask] = 0;
    if (--this.counts[code] > 0) return;
    const [codes, key] = this.entryOf(this.cells[code]);
    codes.delete(key);
    this.cells[code] = undefined;
    this.freeCodes.push(code);
  }

  /** Those of `within` whose value, their own or else their parent's, passes. */
  select(within: Bitmap, parents: Int32Array, passes: (cell: Cell) => boolean): Bitmap {
    const { pages, cells } = this;
    const { words } = within;
    const selected = new Uint32Array(words.length);
    const verdicts = new Int8Array(cells.length); // 0 not asked yet, 1 fails, -1 passes
    for (let at = 0; at < words.length; at++) {
      if (words[at] === 0) continue;
      const page = pages[at >>> (pageBits - 5)] ?? blankPage;
      let passed = 0;
      for (let word = words[at] | 0; word !== 0; word &= word - 1) {
        const bit = word & -word;
        const item = (at << 5) + 31 - Math.clz32(bit);
        let code = page[item & pageMask];
        if (code === 0 && parents[item] >= 0) code = this.codeAt(parents[item]);
        if (verdicts[code] === 0) verdicts[code] = passes(cells[code]) ? -1 : 1;
        passed |= bit & (verdicts[code] >> 1);
      }
      selected[at] = passed;
    }
    return Bitmap.fromWords(selected);
  }

  /** Each distinct value, with the number of items that have it themselves. */
  *entries(): Generator<[Cell, number]> {
    for (const [code, cell] of this.cells.entries()) {
      if (cell !== undefined) yield [cell, this.counts[code]];
    }
  }

  private codeAt(item: number): number {
    return (this.pages[item >>> pageBits] ?? blankPage)[item & pageMask];
  }

  private entryOf(cell: Cell): [Map<unknown, number>, unknown] {
    if (Array.isArray(cell)) return [this.listCodes, JSON.stringify(cell.map(scalarOf))];
    return [this.codes, cell instanceof Time ? cell.text : cell];
  }
}
