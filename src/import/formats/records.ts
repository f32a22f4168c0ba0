// Makes a table of records, as JSON and Parquet have them: a column for each name that any of them has.

import { InputError } from "../../errors.js";
import { isRecord } from "../../store/validation.js";
import { type ColumnTraits, listSeparator, NoRows, type Row, type Table } from "../table.js";
import { cellOf } from "./typed-cells.js";

export interface Numbered {
  line: number;
  value?: unknown;
  fault?: string;
}

export interface RecordFile {
  name: string;
  sizeBytes: number;
  records(onProgress?: (doneBytes: number) => void): AsyncIterable<Numbered[]>;
}

type Visit = (column: string, value: unknown, keyed?: ColumnTraits["keyed"]) => void;

const mostColumns = 2_000;

/** Takes a pass over the file to learn its columns. */
export async function tableOfRecords({ name, sizeBytes, records }: RecordFile): Promise<Table> {
  const found = new Map<string, ColumnTraits>();
  const withValues = new Set<string>();
  let firstFault: Numbered | undefined;
  const note: Visit = (column, value, keyed) => {
    const traits = found.get(column) ?? { keyed };
    found.set(column, traits);
    if (value != null) withValues.add(column);
    if (Array.isArray(value)) traits.separator = listSeparator;
    traits.isNested ||= isNested(value);
  };
  for await (const some of records()) {
    for (const record of some) {
      if (isRecord(record.value)) visitCells(record.value, note);
      else firstFault ??= record;
      if (found.size <= mostColumns) continue;
      throw new InputError(
        `${name}:${record.line}: The records have more than ${mostColumns} different names. Give a list of objects, each with its ID as a value.`,
      );
    }
  }
  if (found.size === 0) {
    throw firstFault
      ? new InputError(`${name}:${firstFault.line}: ${faultOf(firstFault)}`)
      : new NoRows(`${name} has no records. It needs a list of objects, such as [{"id": "a"}].`);
  }
  // A null in place of an object only says that this record has none of its keys.
  for (const { keyed } of found.values())
    if (keyed && !withValues.has(keyed.name)) found.delete(keyed.name);
  const columns = [...found.keys()];
  const indexOf = new Map(columns.map((column, index) => [column, index]));

  const rowOf = (record: Numbered): Row => {
    const cells: string[] = Array(columns.length).fill("");
    if (!isRecord(record.value)) return { line: record.line, cells, fault: faultOf(record) };
    visitCells(record.value, (column, value) => {
      const index = indexOf.get(column);
      if (index === undefined) return;
      if (isNested(value))
        cells[index] = JSON.stringify(value, (_, one) =>
          typeof one === "bigint" ? `${one}` : one,
        );
      else
        cells[index] = Array.isArray(value) ? value.map(cellOf).join(listSeparator) : cellOf(value);
    });
    return { line: record.line, cells };
  };
  return {
    name,
    columns,
    sizeBytes,
    mayGroupWithPoints: false,
    traits: new Map([...found.values()].entries()),
    async *rows(onProgress): AsyncGenerator<Row[]> {
      for await (const some of records(onProgress))
        yield some.map(rowOf).filter(({ cells, fault }) => fault || cells.some(Boolean));
    },
  };
}

/** An object's keys are columns of their own. Under "attributes", as the API has them, they are attributes. */
function visitCells(record: Record<string, unknown>, visit: Visit, isTop = true): void {
  for (const [name, value] of Object.entries(record)) {
    if (!isRecord(value) || value instanceof Date || ArrayBuffer.isView(value)) visit(name, value);
    else if (isTop && name === "attributes") visitCells(value, visit, false);
    else
      for (const [key, inner] of Object.entries(value))
        visit(`${name}.${key}`, inner, { name, key });
  }
}

function isNested(value: unknown): boolean {
  if (Array.isArray(value))
    return value.some((element) => Array.isArray(element) || isNested(element));
  return isRecord(value) && !(value instanceof Date);
}

function faultOf({ fault }: Numbered): string {
  return fault ?? 'This is not an object. Give each record as one, such as {"id": "a"}.';
}
