// What every file format is read into: named columns, and rows of text that can be read again.

export interface Row {
  /** Where the row starts in its file, from 1. */
  line: number;
  /** Trimmed, one for each column unless the row has a fault. */
  cells: string[];
  /** Why the format could not fit this row to the columns. */
  fault?: string;
}

export interface Table {
  /** The file as the user named it, for messages. */
  name: string;
  /** A column with no name is "". */
  columns: string[];
  headerLine: number;
  sizeBytes: number;
  /** True where the format suggests a locale that writes 1.234 for a thousand and more. */
  mayGroupWithPoints: boolean;
  /** One pass over the rows, a few at a time. */
  rows(onProgress?: (doneBytes: number) => void): AsyncIterable<Row[]>;
}

/** How many of the fields that are looked for these names would supply; required ones weigh more. */
export type HeaderScore = (names: string[]) => number;
