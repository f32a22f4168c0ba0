// One attribute of all items, as codes into a dictionary of its distinct values. A test then runs
// once per value, and an item costs two array reads. Values that seldom repeat outgrow the
// dictionary, and the rest of them are packed.

import { Bitmap } from "../engine/bitmap.js";
import type { PlainValue } from "../store/inputs.js";
import type { Cell } from "./cells.js";
import { Dictionary, firstCode, type Stored } from "./dictionary.js";
import { PackedCells } from "./packed-cells.js";

// In pages, so that an attribute that few items have takes little memory.
const pageBits = 10;
const pageMask = (1 << pageBits) - 1;
const blankPage = new Int32Array(1 << pageBits);

/** What a rule reads. */
export type ReadableColumn = Pick<Column, "get" | "select">;

export class Column {
  /** Each item's code. 0 is no value, and others below `firstCode` tell how a value is packed. */
  private readonly pages: Int32Array[] = [];
  private readonly dictionary: Dictionary;
  private packed?: PackedCells;
  private holders = 0;

  constructor(
    /** True if text is never read as a time. */
    private readonly isText = false,
    private readonly dictionaryBytes = 6 * 1024 * 1024,
  ) {
    this.dictionary = new Dictionary(dictionaryBytes, isText);
  }

  get isEmpty(): boolean {
    return this.holders === 0;
  }

  has(item: number): boolean {
    return this.codeAt(item) !== 0;
  }

  /** The item's own value, else that of its parent, which is -1 if it has none. */
  get(item: number, parent: number): Cell {
    const holder = parent < 0 || this.has(item) ? item : parent;
    const code = this.codeAt(holder);
    return isPacked(code) ? this.packed?.get(holder, code) : this.dictionary.cells[code];
  }

  /** The item must have no value here. */
  add(item: number, value: Stored): void {
    let code = this.dictionary.acquire(value);
    if (code === 0) {
      this.packed ??= new PackedCells(this.dictionaryBytes, this.isText);
      code = this.packed.add(item, value as PlainValue);
    }
    this.holders++;
    const page = item >>> pageBits;
    this.pages[page] ??= blankPage.slice();
    this.pages[page][item & pageMask] = code;
  }

  remove(item: number): void {
    const code = this.codeAt(item);
    if (code === 0) return;
    this.holders--;
    this.pages[item >>> pageBits][item & pageMask] = 0;
    if (isPacked(code)) this.packed?.remove(item, code);
    else this.dictionary.release(code);
  }

  /**
   * Those of `within` whose value, their own or else their parent's, passes. A list that is not
   * empty must pass exactly if one of its elements does.
   */
  select(within: Bitmap, parents: Int32Array, passes: (cell: Cell) => boolean): Bitmap {
    const { pages } = this;
    const { cells } = this.dictionary;
    const { words } = within;
    const packedPasses = this.packed?.tester(passes);
    const selected = new Uint32Array(words.length);
    const verdicts = new Int8Array(cells.length); // 0 not asked yet, 1 fails, -1 passes
    for (let at = 0; at < words.length; at++) {
      if (words[at] === 0) continue;
      const page = pages[at >>> (pageBits - 5)] ?? blankPage;
      let passed = 0;
      for (let word = words[at] | 0; word !== 0; word &= word - 1) {
        const bit = word & -word;
        let item = (at << 5) + 31 - Math.clz32(bit);
        let code = page[item & pageMask];
        if (code === 0 && parents[item] >= 0) {
          item = parents[item];
          code = this.codeAt(item);
        }
        if (verdicts[code] === 0) {
          if (!isPacked(code)) verdicts[code] = passes(cells[code]) ? -1 : 1;
          else if (packedPasses?.(item, code)) passed |= bit;
        }
        passed |= bit & (verdicts[code] >> 1);
      }
      selected[at] = passed;
    }
    return Bitmap.fromWords(selected);
  }

  /** Values, with the number of items that have them themselves. A value can come more than once. */
  *entries(): Generator<[Cell, number]> {
    const { cells, counts } = this.dictionary;
    for (const [code, cell] of cells.entries()) if (cell !== undefined) yield [cell, counts[code]];
    const unpack = this.packed?.reader();
    for (let item = 0; unpack && item < this.pages.length << pageBits; item++) {
      if (isPacked(this.codeAt(item))) yield [unpack(item, this.codeAt(item)), 1];
    }
  }

  private codeAt(item: number): number {
    return (this.pages[item >>> pageBits] ?? blankPage)[item & pageMask];
  }
}

function isPacked(code: number): boolean {
  return code > 0 && code < firstCode;
}
