// Finds the type of an attribute's column from all of its cells.

import type { Scalar } from "../catalog/inputs.js";
import { meansNothing, quoted } from "./cells.js";
import { dateReadings } from "./dates.js";
import { numberReadings } from "./numbers.js";
import type { ImportOptions } from "./plan.js";
import { type Cell, ReadingSurvey } from "./readings.js";

export type ScalarType = "number" | "boolean" | "date-time" | "text";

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
  private currency?: string;
  private otherCurrency?: Cell;

  constructor(
    private readonly column: string,
    name: string,
    /** What stands between a list's values. None, until a cell shows one, if it is no list. */
    public separator: string | undefined,
    options: ImportOptions,
  ) {
    this.holdsIds = idName.test(name);
    this.isNamedLikeTime = timeName.test(name);
    this.numbers = new ReadingSurvey(numberReadings(options.decimal));
    this.dates = new ReadingSurvey(dateReadings(options.dateFormat, this.isNamedLikeTime));
  }

  see(cell: string, line: number): void {
    if (cell.includes("|")) this.separator ??= "|";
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
    return this.column.endsWith("?") && /^[01](\.0)?$/.test(text) ? text[0] === "1" : undefined;
  }

  get type(): ScalarType {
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

  /** What a person would not expect of this column. */
  get note(): string | undefined {
    const tell = (cell: Cell | undefined, what: string): string | undefined =>
      cell && `${quoted(cell.text)} on line ${cell.line} ${what}`;
    if (this.holdsIds) return undefined;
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
    if (/^(0\d+|\+?\d{16,}|\+\d{7,})$/.test(text)) this.firstCode ??= { line, text };
    if (/^[\d.,]+ ?[\p{L}%]{1,3}$|^\p{L}{1,3} [\d.,]+$/u.test(text)) this.measureCount++;
    if (/^[3-5]\d{4}([.,]\d+)?$/.test(text)) this.dayNumberCount++;
    const currency = /\p{Sc}/u.exec(text)?.[0];
    this.currency ??= currency;
    if (currency && currency !== this.currency) this.otherCurrency ??= { line, text };
  }
}
