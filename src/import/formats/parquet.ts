// Reads a Parquet file as records, one row group at a time.

import { chunk } from "es-toolkit/array";
import {
  type AsyncBuffer,
  parquetMetadataAsync,
  parquetReadObjects,
  parquetSchema,
} from "hyparquet";
import { compressors } from "hyparquet-compressors";
import { InputError } from "../../errors.js";
import { type InputFile, readRange } from "./input-file.js";
import type { Numbered, RecordFile } from "./records.js";

const [recordsAtOnce, bytesPerRecord] = [500, 32];

export async function parquetRecords(input: InputFile): Promise<RecordFile> {
  const { name } = input;
  const file: AsyncBuffer = {
    byteLength: input.sizeBytes,
    slice: async (start, end) => new Uint8Array(await readRange(input, start, end)).buffer,
  };
  const refuse =
    (place: string) =>
    (error: Error): never => {
      throw new InputError(
        `${place} is cut short, or is not Parquet (${error.message}). Copy or export it again.`,
      );
    };
  const metadata = await parquetMetadataAsync(file).catch(refuse(name));
  const elements = parquetSchema(metadata).children.map(({ element }) => element);
  // Without the row labels that pandas writes.
  const columns = elements
    .map((element) => element.name)
    .filter((column) => !/^__index_level_\d+__$/.test(column));
  const singles = elements.filter(({ type }) => type === "FLOAT").map((element) => element.name);

  async function* records(onProgress?: (doneBytes: number) => void): AsyncGenerator<Numbered[]> {
    let line = 0;
    for (const { num_rows } of metadata.row_groups) {
      const range = { rowStart: line, rowEnd: line + Number(num_rows) };
      const reading = parquetReadObjects({ file, metadata, compressors, columns, ...range });
      const values = await reading.catch(refuse(`${name}:${line + 1}: The file`));
      for (const some of chunk(values, recordsAtOnce)) {
        yield some.map((value) => {
          for (const column of singles) value[column] &&= asWritten(value[column]);
          return { line: ++line, value };
        });
        onProgress?.(line * bytesPerRecord);
      }
    }
  }
  return { name, sizeBytes: Number(metadata.num_rows) * bytesPerRecord, records };
}

/** 19.99 in 32 bits is 19.9899997, which a rule would not find equal to 19.99. */
function asWritten(single: number): number {
  const short = Number(single.toPrecision(7));
  return Math.fround(short) === single ? short : single;
}
