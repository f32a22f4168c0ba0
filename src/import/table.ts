// What every file format is read into: named columns, and rows of text that can be read again.

import { InputError } from "../errors.js";

export interface Row {
  /** Where the row starts in its file, from 1. In JSON and Parquet, the record's number. */
  line: number;
  /** Trimmed, one for each column unless the row has a fault. */
  cells: string[];
  /** Why the format could not fit this row to the columns. */
  fault?: string;
  /** True for a file's last row if it has no line end, and so may have been cut. */
  isUnfinished?: boolean;

  // The rest is what a shop system's reader knows of the row.
  /** The cells before it rewrote them. */
  asWritten?: string[];
  listed?: boolean;
  /** True for an item that is listed only as a variant. */
  needsParent?: boolean;
  /** Other names of the item or the user. */
  aliases?: string[];
  /** The ID that an earlier import may have stored the row's SKU under. */
  formerId?: string;
  /** True for an event that is about no item, such as a page view. */
  hasNoItem?: boolean;
  /** What is left of its price after discounts. */
  paidShare?: number;
  /** True if the row's whole order was cancelled or refunded. */
  isUndone?: boolean;
}

export class NoRows extends InputError {}

/** Stands between the values of a list that a format gave as such. No real text holds it. */
export const listSeparator = "\x1f";

export interface ColumnTraits {
  separator?: string;
  /** The column is one key of an attribute, such as a market of the stock. */
  keyed?: { name: string; key: string };
  /** It holds objects inside objects or lists, which no attribute can. Its cells are JSON. */
  isNested?: boolean;
  /** It outranks the type of the stored values. */
  type?: "number" | "boolean";
  /** True for a product's option, which is a number for one product and a word for the next. */
  isOption?: boolean;
  /** The attribute's name, if it is not the column's. */
  attribute?: string;
  /** What the file calls it, if `columns` has it in English. */
  header?: string;
}

export interface Table {
  /** The file as the user named it, for messages. */
  name: string;
  /** A column with no name is "". */
  columns: string[];
  /** Missing in a format with no header. */
  headerLine?: number;
  /** About the size that it would have as text. */
  sizeBytes: number;
  /** True where the format suggests a locale that writes 1.234 for a thousand and more. */
  mayGroupWithPoints: boolean;
  /** True where the format's times have no zone, though its cells are written as UTC. */
  hasLocalTimes?: boolean;
  /** The index of the column that ends a row, in a format with no end mark. */
  lastColumn?: number;
  /** The shop system that wrote it. */
  system?: string;
  /** Columns that the reader has put to use itself, and that fill no field or attribute. */
  helping?: number[];
  /** True if `Row.listed` alone says what is listed. */
  settlesListing?: boolean;
  /** True where only a product's own row tells which items are its variants. */
  productsNameVariants?: boolean;
  /** True if the file is to add items, and leave the stored ones alone. */
  onlyAdds?: boolean;
  /** A column with only the day of each event, where another has the whole time. */
  dayColumn?: number;
  /** The type that release 0.1 gave all its events. */
  formerType?: string;
  /** An order line's other name for its item. */
  itemNameColumn?: number;
  /** What the format knows of a column beyond its cells, by its index. */
  traits?: Map<number, ColumnTraits>;
  /** The columns of fields, where the format settles them. */
  fieldColumns?: Record<string, string>;
  /** True where a product with one row has a variant too, which orders name by its SKU. */
  skuIsVariant?(row: Row): boolean;
  /** Where the format settles it, the attributes that are a variant's, beyond the usual names. */
  variantAttributes?: RegExp;
  /** What a pass has found worth telling, each with its place. */
  notes?: Set<string>;
  /** One pass over the rows, a few at a time. */
  rows(onProgress?: (doneBytes: number) => void): AsyncIterable<Row[]>;
}

/** Scores a possible header by the fields that its names would fill. Required ones weigh more. */
export interface HeaderScore {
  (names: string[]): number;
  /** The score of a header that has just the required fields. */
  least: number;
}
