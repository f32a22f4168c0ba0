// Reads a CSV file as a table.

import { CsvError, Parser } from "csv-parse";
import { InputError } from "../../errors.js";
import type { Limits } from "../../limits.js";
import { type HeaderScore, NoRows, type Row, type Table } from "../table.js";
import { type CsvHeader, dialect, findHeader, lineBreak } from "./csv-header.js";
import { encodingAdvice, pastRowLimit, type TextFile } from "./text.js";

const headLength = 64 * 1024;

export async function openCsv(file: TextFile, score: HeaderScore, limits: Limits): Promise<Table> {
  let head = "";
  for await (const piece of file.pieces()) {
    head += piece;
    if (head.length >= headLength) break;
  }
  if (/^\s*(\[\s*)?\{\s*"[^"]*"\s*:/.test(head)) {
    throw new InputError(
      `${file.name} looks like JSON. Add --format json, or --format jsonl if it has an object a line.`,
    );
  }
  if (/^\s*<(\?xml|rss|feed)\b/.test(head))
    throw new InputError(`${file.name} looks like XML. Add --format xml.`);
  const header = findHeader(head, score);
  if (!header) {
    throw head.includes('"')
      ? new InputError(`${file.name}:1: ${quoteFault}`)
      : emptyFile(file.name);
  }
  if (header.cells.some((name) => name.includes("\0"))) {
    throw new InputError(`${file.name} has NUL characters in its header. ${encodingAdvice}`);
  }
  const columns = header.cells.slice(0, header.cells.findLastIndex(Boolean) + 1);
  const notes = new Set<string>();
  return {
    notes,
    name: file.name,
    columns,
    headerLine: header.line,
    lastColumn: columns.length - 1,
    sizeBytes: file.sizeBytes,
    mayGroupWithPoints: header.delimiter === ";",
    async *rows(onProgress): AsyncGenerator<Row[]> {
      const fit = rowFitter(columns, header);
      for await (const rows of parseRows(file, header, limits, notes, onProgress)) {
        yield rows.filter((row) => holdsData(row, columns)).map(fit);
      }
    },
  };
}

export function emptyFile(name: string): InputError {
  return new NoRows(`${name} is empty. It needs a row of column names, then the data.`);
}

const quoteFault =
  'A quote that opens in this row is not closed at the end of its cell. Close it, and write a quote inside a quoted cell as "".';

/** Takes each row as it is parsed, so that a fault's line is known. on_record doubles the time. */
class RowParser extends Parser {
  readonly rows: Row[] = [];
  /** Where the next row starts. The parser's own count takes a quoted CRLF for two lines. */
  line: number;

  constructor(header: CsvHeader, limits: Limits) {
    super({ ...dialect(header.delimiter), max_record_size: limits.itemBytes });
    this.line = header.line;
  }

  override push(cells: string[] | null): boolean {
    if (cells === null) return super.push(null);
    this.rows.push({ line: this.line++, cells: cells.map((cell) => cell.trim()) });
    for (const cell of cells) this.line += cell.match(lineBreak)?.length ?? 0;
    return true;
  }
}

async function* parseRows(
  file: TextFile,
  header: CsvHeader,
  limits: Limits,
  notes: Set<string>,
  onProgress?: (doneBytes: number) => void,
): AsyncGenerator<Row[]> {
  const parser = new RowParser(header, limits);
  const { rows } = parser;
  const fix = "Look for a quote that is not closed, or shorten the row.";
  const tooLong = (): InputError => pastRowLimit(file.name, parser.line, limits, fix);
  // Each error also reaches the callback of the write that caused it.
  parser.on("error", () => {});
  const feed = async (text?: string): Promise<void> => {
    const error = await new Promise((done) =>
      text === undefined ? parser.end(done) : parser.write(text, done),
    );
    if (!error) return;
    if (!(error instanceof CsvError)) throw error;
    if (error.code === "CSV_MAX_RECORD_SIZE") throw tooLong();
    throw new InputError(`${file.name}:${parser.line}: ${quoteFault}`);
  };

  let toSkip = header.offset;
  let unfinishedLength = 0;
  let lastCharacter = "";
  for await (const piece of file.pieces(onProgress)) {
    await feed(piece.slice(toSkip));
    lastCharacter = piece.at(-1) ?? lastCharacter;
    toSkip = Math.max(0, toSkip - piece.length);
    // The parser's own limit leaves out separators and spaces.
    unfinishedLength = rows.length > 0 ? 0 : unfinishedLength + piece.length;
    if (unfinishedLength > limits.itemBytes + headLength) throw tooLong();
    yield rows.splice(0);
  }
  await feed();
  const last = rows.at(-1);
  // Shopify's whole exports end in an empty cell and no line end.
  if (last && !/[\r\n"]/.test(lastCharacter)) last.isUnfinished = true;
  if (last?.isUnfinished && last.cells.at(-1)) {
    notes.add(
      `${file.name}:${last.line}: The last row has no line end. Check that the file was not cut short.`,
    );
  }
  yield rows;
}

/** False for an empty row, and for the header, which repeats in files that were joined. */
export function holdsData({ cells }: Row, columns: string[]): boolean {
  return cells.some(Boolean) && !columns.every((name, index) => cells[index] === name);
}

/** Empty cells past the last column are trailing separators if the header or first row has them. */
function rowFitter(columns: string[], header: CsvHeader): (row: Row) => Row {
  const width = columns.length;
  let usualLength: number | undefined;
  return (row) => {
    const { length } = row.cells;
    const overflows = row.cells.findLastIndex(Boolean) >= width;
    usualLength ??= overflows ? width : Math.max(length, header.cells.length);
    if (length >= width && length <= usualLength && !overflows) return row;
    const fix =
      length < width
        ? "Add the missing cells, even if they are empty."
        : `Put quotes around a value that holds ${JSON.stringify(header.delimiter)}.`;
    const cells = length === 1 ? "1 cell" : `${length} cells`;
    return { ...row, fault: `The row has ${cells} and the header has ${width}. ${fix}` };
  };
}
