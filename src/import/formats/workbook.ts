// Reads one sheet of an xlsx workbook as a table. It is held whole, so its size is checked first.

import readWorkbook from "read-excel-file/node";
import yauzl from "yauzl";
import { didYouMean, InputError } from "../../errors.js";
import { checkLimit, type Limits } from "../../limits.js";
import type { HeaderScore, Row, Table } from "../table.js";
import { emptyFile, holdsData } from "./csv.js";
import { bestHeader, linesSearched } from "./csv-header.js";
import { type InputFile, readRange } from "./input-file.js";
import { cellOf } from "./typed-cells.js";

const [rowsAtOnce, bytesPerRow, bytesPerCell] = [500, 32, 8];

export async function openWorkbook(
  file: InputFile,
  score: HeaderScore,
  limits: Limits,
  wanted?: string,
): Promise<Table> {
  const { name } = file;
  checkLimit(`The size of ${name} in bytes`, file.sizeBytes, limits, "workbookBytes");
  const bytes = await readRange(file);
  const sheets = await checkSize(bytes, name, limits)
    // A long whole number, as an ID can be, keeps its digits.
    .then(() =>
      readWorkbook(bytes, { parseNumber: (text) => (/^\d+$/.test(text) ? text : Number(text)) }),
    )
    .catch((error: Error) => {
      if (error instanceof InputError) throw error;
      throw new InputError(
        `${name} is cut short, has a password, or is not an xlsx workbook (${error.message}). Save it again as xlsx or CSV.`,
      );
    });

  const names = sheets.map(({ sheet }) => sheet);
  const named = sheets.filter(
    ({ sheet }) => sheet.toLowerCase() === (wanted ?? sheet).toLowerCase(),
  );
  if (named.length === 0)
    throw new InputError(
      `${name} has no sheet "${wanted}".${didYouMean(wanted ?? "", names)} It has "${names.join('", "')}".`,
    );
  const found = named.flatMap(({ sheet, data }) => {
    const rows = data.map((values, at): Row => ({ line: at + 1, cells: values.map(sheetCellOf) }));
    const header = bestHeader(
      rows.slice(0, linesSearched).filter(({ cells }) => cells.some(Boolean)),
      score,
    );
    return header ? { sheet, rows, header, points: score(header.cells) } : [];
  });
  const [best, second] = found.sort((a, b) => b.points - a.points);
  if (!best) throw emptyFile(name);
  // A sheet with an ID column could be meant, even if it has fewer of the other fields.
  if (second && best.points > 0 && second.points >= Math.min(best.points, score.least))
    throw new InputError(
      `${name} has the sheets "${best.sheet}" and "${second.sheet}", and either could be meant. Choose with --sheet.`,
    );

  const columns = best.header.cells;
  const rows = best.rows.slice(best.header.line).filter((row) => holdsData(row, columns));
  return {
    name,
    columns,
    headerLine: best.header.line,
    sizeBytes: rows.length * bytesPerRow,
    mayGroupWithPoints: false,
    hasLocalTimes: true,
    async *rows(onProgress): AsyncGenerator<Row[]> {
      for (let from = 0; from < rows.length; from += rowsAtOnce) {
        yield rows.slice(from, from + rowsAtOnce);
        onProgress?.(Math.min(rows.length, from + rowsAtOnce) * bytesPerRow);
      }
    },
  };
}

/** A time is stored as a fraction of a day, which can fall a millisecond short of its second. */
function sheetCellOf(value: unknown): string {
  const isShort = value instanceof Date && value.getUTCMilliseconds() === 999;
  return cellOf(isShort ? new Date(value.getTime() + 1) : value);
}

/** Checks the sizes that the archive declares, then unpacks it, which fails if they were false. */
async function checkSize(bytes: Buffer, name: string, limits: Limits): Promise<void> {
  const archive = await yauzl.fromBufferPromise(bytes);
  const entries: yauzl.Entry[] = [];
  for await (const entry of archive.eachEntry()) entries.push(entry);
  const sizeBytes = entries.reduce((sum, { uncompressedSize }) => sum + uncompressedSize, 0);
  checkLimit(`The unpacked size of ${name} in bytes`, sizeBytes, limits, "workbookBytes");
  for (const entry of entries) {
    let [rows, columns, tail] = [0, 0, ""];
    for await (const piece of await archive.openReadStreamPromise(entry)) {
      const text = tail + piece.toString("latin1");
      // A single cell far out makes the reader fill the whole rectangle up to it.
      for (const [, letters, digits] of text.matchAll(/ r="([A-Z]{1,3})(\d+)"[^>/]*>/g)) {
        const column = [...letters].reduce(
          (sum, letter) => 26 * sum + letter.charCodeAt(0) - 64,
          0,
        );
        rows = Math.max(rows, Number(digits));
        columns = Math.max(columns, column);
      }
      tail = text.slice(-100);
    }
    const what = `In ${name}, the size in bytes of a sheet of ${rows} rows by ${columns} columns`;
    checkLimit(what, rows * columns * bytesPerCell, limits, "workbookBytes");
  }
}
