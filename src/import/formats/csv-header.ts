// Finds a CSV file's separator and its header, which may lie below a title.

import { CsvError, type Options, parse } from "csv-parse/sync";
import type { HeaderScore } from "../table.js";

export interface CsvHeader {
  delimiter: string;
  cells: string[];
  line: number;
  /** How many characters come before it. */
  offset: number;
}

const delimiters = [",", ";", "\t", "|"];
export const linesSearched = 30;
export const lineBreak = /\r\n|\n|\r/g;

export function dialect(delimiter: string): Options {
  return {
    delimiter,
    record_delimiter: ["\r\n", "\n", "\r"],
    trim: true,
    // With trim, this admits a quote inside a cell (12" pizza) but no text after a closing one.
    relax_quotes: true,
    relax_column_count: true,
  };
}

/** `head` is the start of the file. Undefined if it has no row that can be read. */
export function findHeader(head: string, score: HeaderScore): CsvHeader | undefined {
  const offsets = [0];
  for (const match of head.matchAll(lineBreak)) {
    if (offsets.push(match.index + match[0].length) === linesSearched) break;
  }
  return bestHeader(
    delimiters.flatMap((delimiter) => candidates(head, offsets, delimiter)),
    score,
  );
}

export function bestHeader<Header extends { cells: string[]; line: number }>(
  headers: Header[],
  score: HeaderScore,
): Header | undefined {
  return headers
    .map((header) => ({ header, points: score(header.cells), words: countWords(header.cells) }))
    .sort((a, b) => b.points - a.points || b.words - a.words || a.header.line - b.header.line)[0]
    ?.header;
}

/** The rows that may be the header: each is wider than all above it, back to an empty row. */
function candidates(head: string, offsets: number[], delimiter: string): CsvHeader[] {
  let widest = 0;
  return offsets.flatMap((offset, index) => {
    const cells = firstRow(head.slice(offset), delimiter);
    const width = cells.filter(Boolean).length;
    const qualifies = width > widest || (width === 1 && widest === 1);
    widest = width === 0 ? 0 : Math.max(widest, width);
    return qualifies ? { delimiter, cells, line: index + 1, offset } : [];
  });
}

function firstRow(text: string, delimiter: string): string[] {
  try {
    const [cells = []] = parse(text, { ...dialect(delimiter), to: 1 });
    return cells.map((cell) => cell.trim());
  } catch (error) {
    if (error instanceof CsvError) return [];
    throw error;
  }
}

function countWords(cells: string[]): number {
  return cells.filter((cell) => /^\p{L}/u.test(cell)).length;
}
