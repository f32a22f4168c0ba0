// The values that a column's dictionary has no room for, item by item in typed arrays.

import { PackedTexts } from "../search/packed-texts.js";
import { timeOf } from "../store/catalog/attributes.js";
import type { PlainValue, Scalar } from "../store/inputs.js";
import { type Atom, type Cell, cellOf, Time } from "./cells.js";
import { Dictionary } from "./dictionary.js";

// How a value is packed. The column keeps this in place of a code.
const asText = 1;
const asNumber = 2;
const asTime = 3;
/** Lists of tags are mostly distinct while their elements are not. */
const asElementCodes = 4;
const asJson = 5;

const pageBits = 10;
const pageMask = (1 << pageBits) - 1;
// An element's code is written as ASCII characters of seven bits each.
const codeLength = 4;

export class PackedCells {
  private readonly texts = new PackedTexts();
  private readonly numbers: Float64Array[] = []; // [page][slot]
  private readonly elements: Dictionary;

  constructor(
    roomBytes: number,
    private readonly isText: boolean,
  ) {
    this.elements = new Dictionary(roomBytes, isText);
  }

  get(item: number, form: number): Cell {
    return this.unpack(item, form, form === asNumber ? "" : this.texts.get(item));
  }

  /** A faster `get` for items that come in order, on the terms of `PackedTexts.reader`. */
  reader(): (item: number, form: number) => Cell {
    const textOf = this.texts.reader();
    return (item, form) => this.unpack(item, form, form === asNumber ? "" : textOf(item));
  }

  /** Tests items that come in order. A list's elements are tested once each, whatever list they are in. */
  tester(passes: (cell: Cell) => boolean): (item: number, form: number) => boolean {
    const read = this.reader();
    const { cells } = this.elements;
    const verdicts = new Int8Array(cells.length); // 0 not asked yet, 1 fails, -1 passes
    const elementPasses = (group: number): boolean => {
      const code = codeOf(group);
      verdicts[code] ||= passes(cells[code]) ? -1 : 1;
      return verdicts[code] < 0;
    };
    return (item, form) =>
      form === asElementCodes
        ? this.texts.someGroup(item, elementPasses)
        : passes(read(item, form));
  }

  /** Gives the form in which the value was packed, which the other methods need to find it. */
  add(item: number, value: PlainValue): number {
    if (typeof value === "number") {
      this.setNumber(item, value);
      return asNumber;
    }
    if (typeof value === "string") {
      this.texts.add(item, value);
      const ms = this.isText ? Number.NaN : timeOf(value);
      if (Number.isNaN(ms)) return asText;
      this.setNumber(item, ms);
      return asTime;
    }
    const codes = Array.isArray(value) && value.length > 0 ? this.acquireAll(value) : undefined;
    this.texts.add(item, codes ?? JSON.stringify(value));
    return codes === undefined ? asJson : asElementCodes;
  }

  remove(item: number, form: number): void {
    if (form === asElementCodes) this.releaseAll(this.texts.get(item));
    if (form !== asNumber) this.texts.remove(item);
  }

  private unpack(item: number, form: number, text: string): Cell {
    if (form === asText) return text;
    if (form === asJson) return cellOf(JSON.parse(text));
    if (form === asElementCodes) {
      const list = new Array<Atom>(text.length / codeLength);
      for (let at = 0; at < list.length; at++) {
        list[at] = this.elements.cells[codeIn(text, at * codeLength)] as Atom;
      }
      return list;
    }
    const number = this.numbers[item >>> pageBits][item & pageMask];
    return form === asNumber ? number : new Time(number, text);
  }

  private setNumber(item: number, number: number): void {
    this.numbers[item >>> pageBits] ??= new Float64Array(1 << pageBits);
    this.numbers[item >>> pageBits][item & pageMask] = number;
  }

  /** Undefined, with nothing acquired, unless there is room for all of them. */
  private acquireAll(list: Scalar[]): string | undefined {
    let codes = "";
    for (const element of list) {
      const code = this.elements.acquire(element);
      if (code === 0) {
        this.releaseAll(codes);
        return undefined;
      }
      codes += String.fromCharCode(code & 127, (code >> 7) & 127, (code >> 14) & 127, code >> 21);
    }
    return codes;
  }

  private releaseAll(codes: string): void {
    for (let at = 0; at < codes.length; at += codeLength) this.elements.release(codeIn(codes, at));
  }
}

function codeOf(group: number): number {
  return (
    (group & 0x7f) | ((group >> 1) & 0x3f80) | ((group >> 2) & 0x1fc000) | ((group >> 24) << 21)
  );
}

function codeIn(text: string, at: number): number {
  const low = text.charCodeAt(at) | (text.charCodeAt(at + 1) << 7);
  return low | (text.charCodeAt(at + 2) << 14) | (text.charCodeAt(at + 3) << 21);
}
