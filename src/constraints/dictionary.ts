// Distinct values as cells on the JavaScript heap, each under a code, for as long as they are used.

import type { PlainValue } from "../store/inputs.js";
import { type Cell, cellOf, keyed, scalarOf } from "./cells.js";

export type Stored = PlainValue | typeof keyed;

/** The dictionary never gives a code below this, so a column can use those for other things. */
export const firstCode = 8;
// Every use earns more room, so values that repeat stay here in a catalog of any size.
const bytesPerUse = 32;
// After this many refusals in a row, only every 64th text is looked up, which saves hashing them.
const patience = 64;

export class Dictionary {
  readonly cells: Cell[] = new Array(firstCode).fill(undefined);
  readonly counts: number[] = new Array(firstCode).fill(0);
  private readonly codes = new Map<unknown, number>();
  private readonly listCodes = new Map<unknown, number>();
  private readonly freeCodes: number[] = [];
  private refusals = 0;

  constructor(
    private roomBytes: number,
    /** True if text is never read as a time. */
    private readonly isText: boolean,
  ) {}

  /** Counts one more use of the value and gives its code; or 0, if the dictionary is full. */
  acquire(value: Stored): number {
    if (this.refusals > patience && typeof value === "string" && this.refusals % patience > 0) {
      return this.refuse();
    }
    const isList = Array.isArray(value);
    const codes = isList ? this.listCodes : this.codes;
    const key = isList ? JSON.stringify(value) : value;
    let code = codes.get(key);
    if (code === undefined) {
      const sizeBytes = bytesOf(key, isList);
      if (sizeBytes > 0 && sizeBytes > this.roomBytes) return this.refuse();
      this.roomBytes -= sizeBytes;
      code = this.freeCodes.pop() ?? this.cells.length;
      codes.set(key, code);
      this.cells[code] = value === keyed || this.isText ? value : cellOf(value);
      this.counts[code] = 0;
    }
    this.counts[code]++;
    this.refusals = 0;
    this.roomBytes += bytesPerUse;
    return code;
  }

  release(code: number): void {
    this.roomBytes -= bytesPerUse;
    if (--this.counts[code] > 0) return;
    const cell = this.cells[code];
    const isList = Array.isArray(cell);
    const scalar = isList || cell === keyed || cell === undefined ? cell : scalarOf(cell);
    const key = isList ? JSON.stringify(cell.map(scalarOf)) : scalar;
    (isList ? this.listCodes : this.codes).delete(key);
    this.roomBytes += bytesOf(key, isList);
    this.cells[code] = undefined;
    this.freeCodes.push(code);
    this.refusals = 0;
  }

  private refuse(): 0 {
    this.refusals++;
    return 0;
  }
}

/** Roughly, on the heap. Booleans and `keyed` are three values in all, and always have room. */
function bytesOf(key: unknown, isList: boolean): number {
  if (typeof key === "string") return 96 + key.length * (isList ? 4 : 1);
  return typeof key === "number" ? 64 : 0;
}
