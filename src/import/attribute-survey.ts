// Finds the type of an attribute's column from all of its cells.

import type { Scalar } from "../store/inputs.js";
import { isShortened, meansNothing, quoted } from "./cells.js";
import { dateReadings } from "./dates.js";
import { numberReadings } from "./numbers.js";
import { type Cell, ReadingSurvey } from "./readings.js";
import type { ImportOptions } from "./steps.js";

export const scalarTypes = ["number", "boolean", "date-time", "text"] as const;
export type ScalarType = (typeof scalarTypes)[number];

/** What is settled before the file is read, by what is stored or by --type. */
export interface Settled {
  type?: ScalarType;
  isList?: boolean;
  isStored?: boolean;
  /** True if a cell that does not fit the type is text. */
  takesText?: boolean;
}

/** Digits that a number would not keep. */
const code = /^(0\d+|\+?\d{16,}|\+\d{7,})$/;

const idName = /(^|_)(id|sku|barcode|ean|gtin|upc|isbn|asin)$/;
const timeName =
  /(^|_)(date|datetime|timestamp|created|updated|modified|published|launched|released|joined)(_|$)|_(at|on|time)$/;

export class AttributeSurvey {
  readonly holdsIds: boolean;
  readonly numbers: ReadingSurvey;
  readonly dates: ReadingSurvey;
  private valueCount = 0;
  private booleanCount = 0;
  /** Values that are a number with a few letters around it, such as 12 kg. */
  private measureCount = 0;
  /** Values that a spreadsheet would show as a day in the years 1982 to 2064. */
  private dayNumberCount = 0;
  private readonly isNamedLikeTime: boolean;
  private firstCode?: Cell;
  private firstBlank?: Cell;
  private firstShortened?: Cell;
  private firstBar?: Cell;
  private currency?: string;
  private otherCurrency?: Cell;

  constructor(
    private readonly column: string,
    name: string,
    /** What stands between a list's values. None, until a cell shows one, if it is no list. */
    public separator: string | undefined,
    readonly settled: Settled,
    options: ImportOptions,
  ) {
    if (settled.isList) this.separator ??= "|";
    this.holdsIds = idName.test(name);
    this.isNamedLikeTime = timeName.test(name) || settled.type === "date-time";
    this.numbers = new ReadingSurvey(numberReadings(options.decimal));
    this.dates = new ReadingSurvey(dateReadings(options.dateFormat, this.isNamedLikeTime));
  }

  see(cell: string, line: number): void {
    if (cell.includes("|")) {
      if (this.settled.isList === false) this.firstBar ??= { line, text: cell };
      else this.separator ??= "|";
    }
    for (const text of this.split(cell)) {
      if (meansNothing(text)) this.firstBlank ??= { line, text };
      else this.seeValue(text, line);
    }
  }

  split(cell: string): string[] {
    const parts = this.separator === undefined ? [cell] : cell.split(this.separator);
    return parts.map((part) => part.trim()).filter(Boolean);
  }

  readBoolean(text: string): Scalar | undefined {
    if (/^(true|yes|false|no)$/i.test(text)) return /^[ty]/i.test(text);
    const takesDigits = this.column.endsWith("?") || this.settled.type === "boolean";
    return takesDigits && /^[01](\.0)?$/.test(text) ? text[0] === "1" : undefined;
  }

  /** False if it would lose digits as a number, or is in another currency than the first. */
  suitsNumbers(text: string): boolean {
    if (this.firstCode && code.test(text)) return false;
    return !this.otherCurrency || (/\p{Sc}/u.exec(text)?.[0] ?? this.currency) === this.currency;
  }

  /** The flag that gives the column another type. */
  typeFlag(type: ScalarType): string {
    return flag("--type", `${this.column}=${type}`);
  }

  get type(): ScalarType {
    return this.settled.type ?? this.ownType;
  }

  private get ownType(): ScalarType {
    const { valueCount } = this;
    if (valueCount === 0 || this.holdsIds) return "text";
    const allDates = this.dates.readCount === valueCount;
    if (allDates && this.isNamedLikeTime) return "date-time";
    if (this.booleanCount === valueCount) return "boolean";
    if (this.numbers.readCount === valueCount && !this.firstCode && !this.otherCurrency) {
      return "number";
    }
    return allDates ? "date-time" : "text";
  }

  /** A remark for the user, where the column is read in a way that they may not expect. */
  get note(): string | undefined {
    const tell = (cell: Cell | undefined, what: string): string | undefined =>
      cell && `${quoted(cell.text)} on line ${cell.line} ${what}`;
    if (this.holdsIds) return tell(this.firstShortened, "has been shortened by a spreadsheet");
    if (this.type === "text" && this.settled.type) {
      if (this.firstBar && this.separator === undefined)
        return tell(
          this.firstBar,
          `is one text, as stored; for lists add ${flag("--list", `${this.column}=|`)}`,
        );
      const differs = this.settled.isStored && this.ownType !== "text";
      return differs ? `as stored; to change it add ${this.typeFlag(this.ownType)}` : undefined;
    }
    if (this.type === "number" && this.isNamedLikeTime && this.dayNumberCount === this.valueCount) {
      return "if these are a spreadsheet's days, add --date-format spreadsheet";
    }
    if (this.type !== "text") return tell(this.firstBlank, "and its like are read as no value");
    const half = this.valueCount / 2;
    if (this.dates.readCount >= half) return tell(this.dates.firstUnread, "is not a date");
    if (this.numbers.readCount + this.measureCount < half) return undefined;
    return (
      tell(this.numbers.firstUnread, "is not a number") ??
      tell(this.otherCurrency, "is in another currency") ??
      tell(this.firstCode, "would lose digits as a number")
    );
  }

  private seeValue(text: string, line: number): void {
    this.valueCount++;
    if (this.readBoolean(text) !== undefined) this.booleanCount++;
    // This spares most text the work below.
    if (!/\p{Nd}/u.test(text)) {
      this.numbers.firstUnread ??= { line, text };
      this.dates.firstUnread ??= { line, text };
      return;
    }
    this.numbers.see(text, line);
    this.dates.see(text, line);
    if (code.test(text)) this.firstCode ??= { line, text };
    if (this.holdsIds && isShortened(text)) this.firstShortened ??= { line, text };
    if (/^[\d.,]+ ?[\p{L}%]{1,3}$|^\p{L}{1,3} [\d.,]+$/u.test(text)) this.measureCount++;
    if (/^[3-5]\d{4}([.,]\d+)?$/.test(text)) this.dayNumberCount++;
    const currency = /\p{Sc}/u.exec(text)?.[0];
    this.currency ??= currency;
    if (currency && currency !== this.currency) this.otherCurrency ??= { line, text };
  }
}

function flag(name: string, value: string): string {
  return `${name} ${/^[\w=-]+$/.test(value) ? value : `"${value}"`}`;
}
