// What the shop systems' readers share: finding, adding and rewriting columns.

import { nameKey } from "../mapping.js";
import type { ColumnTraits, Row, Table } from "../table.js";

/** `names` are as `nameKey` writes them, best first, with spaces between. -1 if the table has none. */
export function columnOf({ columns }: Pick<Table, "columns">, names: string): number {
  const keys = columns.map(nameKey);
  const indices = names.split(" ").map((name) => keys.indexOf(name));
  return indices.find((index) => index >= 0) ?? -1;
}

export function columnsOf<Name extends string>(
  table: Table,
  names: Record<Name, string>,
): Record<Name, number> {
  const entries = Object.entries<string>(names).map(([name, own]) => [name, columnOf(table, own)]);
  return Object.fromEntries(entries);
}

/** A pass over the rows that fit the columns. */
export async function eachRow(table: Table, see: (row: Row) => void): Promise<void> {
  for await (const rows of table.rows()) for (const row of rows) if (!row.fault) see(row);
}

export async function firstRows(table: Table, count = 1_000): Promise<Row[]> {
  const first: Row[] = [];
  for await (const rows of table.rows()) {
    first.push(...rows.filter(({ fault }) => !fault));
    if (first.length >= count) break;
  }
  return first;
}

/**
 * `start` is called for each pass, and gives what rewrites its rows. That gets a copy with a cell
 * for each of `columns`, and changes it, or returns the rows that stand for it.
 */
export function rewritten(
  table: Table,
  start: () => ((row: Row) => void) | ((row: Row) => Row[]),
  columns = table.columns,
): Table {
  const width = table.columns.length;
  return {
    ...table,
    columns,
    async *rows(onProgress): AsyncGenerator<Row[]> {
      const rewrite = start();
      for await (const rows of table.rows(onProgress)) {
        yield rows.flatMap((row) => {
          if (row.fault) return row;
          const cells = columns.map((_, index) => (index < width ? row.cells[index] : ""));
          const copy = { ...row, cells, asWritten: row.asWritten ?? row.cells };
          return rewrite(copy) ?? copy;
        });
      }
    },
  };
}

export type Named = [name: string, value: string];

/**
 * Shop systems write a product's options as names and values, and rules want one attribute for each
 * name, such as size. This adds those columns. It takes a pass over the rows to learn them.
 */
export async function withNamedColumns(
  table: Table,
  namedIn: (row: Row) => Named[],
  traits: ColumnTraits = {},
): Promise<Table> {
  const columns = [...table.columns];
  const indexOf = new Map<string, number>();
  await eachRow(table, (row) => {
    for (const [name] of namedIn(row)) {
      const key = nameKey(name);
      if (key === "" || indexOf.has(key)) continue;
      const isTaken = /^(id|title|name|description)$/.test(key) || columnOf(table, key) >= 0;
      indexOf.set(key, columns.push(isTaken ? `Option ${name}` : name) - 1);
    }
  });
  const fill = (row: Row): void => {
    for (const [name, value] of namedIn(row)) {
      const index = indexOf.get(nameKey(name));
      if (index !== undefined) row.cells[index] = value;
    }
  };
  const added = Array.from(indexOf.values(), (index): [number, ColumnTraits] => [
    index,
    { ...traits, isOption: true },
  ]);
  return {
    ...rewritten(table, () => fill, columns),
    traits: new Map([...(table.traits ?? []), ...added]),
  };
}

export type Pair = [name: number, value: number];

/** The columns of names and of values that stand as `prefix`, a number, and "name" or `valueEnding`. */
export function pairsOf(table: Table, prefix: string, valueEnding: string): Pair[] {
  return table.columns.flatMap((column, index): Pair[] => {
    const number = new RegExp(`^${prefix}(\\d+)name$`).exec(nameKey(column))?.[1];
    const value = number ? columnOf(table, `${prefix}${number}${valueEnding}`) : -1;
    return value >= 0 ? [[index, value]] : [];
  });
}

/** As `withNamedColumns`, where the names and the values stand in pairs of columns. */
export function withOptionColumns(
  table: Table,
  pairs: Pair[],
  traits: ColumnTraits = {},
): Promise<Table> {
  const values = pairs.map(([, value]): [number, ColumnTraits] => [
    value,
    { ...traits, isOption: true },
  ]);
  return withNamedColumns(
    { ...table, traits: new Map([...(table.traits ?? []), ...values]) },
    ({ cells }) => pairs.map(([name, value]) => [cells[name], cells[value]]),
    traits,
  );
}

/** "Clothing > Hoodies" is in "Clothing" too. */
export function withAncestors(steps: string[], separator: string): string[] {
  return steps.map((_, at) => steps.slice(0, at + 1).join(separator));
}
