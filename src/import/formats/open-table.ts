// Picks the reader for a file, by its name or by --format.

import { InputError } from "../../errors.js";
import type { Limits } from "../../limits.js";
import type { ImportOptions } from "../steps.js";
import type { HeaderScore, Table } from "../table.js";
import { openCsv } from "./csv.js";
import { type InputFile, openInput, standardInput } from "./input-file.js";
import { tableOfRecords } from "./records.js";
import { asText } from "./text.js";

type Reader = (
  file: InputFile,
  options: ImportOptions,
  score: HeaderScore,
  limits: Limits,
) => Promise<Table>;

const csv: Reader = (file, { encoding }, score, limits) =>
  openCsv(asText(file, encoding, "csv"), score, limits);
// The others are imported here, so that each library is loaded only for a file that needs it.
const json: Reader = async (file, { encoding }, score, limits) => {
  const { jsonRecords } = await import("./json.js");
  return tableOfRecords(await jsonRecords(asText(file, encoding, "json"), score, limits));
};
const jsonl: Reader = async (file, { encoding }, _, limits) => {
  const { jsonLineRecords } = await import("./json.js");
  return tableOfRecords(jsonLineRecords(asText(file, encoding, "jsonl"), limits));
};
const parquet: Reader = async (file) =>
  tableOfRecords(await (await import("./parquet.js")).parquetRecords(file));
const xlsx: Reader = async (file, { sheet }, score, limits) =>
  (await import("./workbook.js")).openWorkbook(file, score, limits, sheet);

const xml: Reader = async (file, { encoding }, _, limits) =>
  tableOfRecords((await import("./xml.js")).feedRecords(asText(file, encoding, "xml"), limits));

const readers = new Map(
  Object.entries({
    csv,
    tsv: csv,
    json,
    jsonl,
    ndjson: jsonl,
    parquet,
    xlsx,
    xml,
    rss: xml,
    atom: xml,
  }),
);
const known = [...readers.keys()].join(", ");

export async function openTable(
  path: string,
  options: ImportOptions,
  score: HeaderScore,
  limits: Limits,
): Promise<{ table: Table; close(): Promise<void> }> {
  const name = options.name ?? (path === standardInput ? "standard input" : path);
  const [, format = "", gz] = /([a-z]*)(\.gz)?$/.exec((options.format ?? name).toLowerCase()) ?? [];
  if (options.format !== undefined && !readers.has(format))
    throw new InputError(
      `--format ${options.format} is not known. Use one of ${known}, with .gz after it for gzip.`,
    );
  const file = await openInput(path, name, Boolean(gz), limits);
  try {
    if (
      options.format === undefined &&
      /\.(xls[bm]?|ods|numbers|zip|bz2|xz|zst)(\.gz)?$/i.test(name)
    )
      throw new InputError(
        `${name} is a .${format} file, and Espalier reads ${known}. Unpack it, or save it as one of those.`,
      );
    return {
      table: await (readers.get(format) ?? csv)(file, options, score, limits),
      close: file.close,
    };
  } catch (error) {
    await file.close();
    throw error;
  }
}
