// What every file format is read into: named columns, and rows of text that can be read again.

export interface Row {
  /** Where the row starts in its file, from 1. In JSON and Parquet, the record's number. */
  line: number;
  /** Trimmed, one for each column unless the row has a fault. */
  cells: string[];
  /** Why the format could not fit this row to the columns. */
  fault?: string;
}

/** Stands between the values of a list that a format gave as such. No real text holds it. */
export const listSeparator = "\x1f";

export interface ColumnTraits {
  separator?: string;
  /** The column is one key of an attribute, such as a market of the stock. */
  keyed?: { name: string; key: string };
  /** It holds objects inside objects or lists, which no attribute can. */
  isNested?: boolean;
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
