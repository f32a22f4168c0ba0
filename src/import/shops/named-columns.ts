// Shop systems write a product's options as pairs of columns, a name and a value. Rules want one
// attribute for each name, such as size.

import { nameKey } from "../mapping.js";
import type { ColumnTraits, Row, Table } from "../table.js";

export type Pair = [name: number, value: number];

/** -1 if the table has none of these names. */
export function columnOf({ columns }: Table, ...names: string[]): number {
  return columns.findIndex((column) => names.includes(nameKey(column)));
}

/** `prefix` and the endings are as nameKey writes them, with a number in between. */
export function pairsOf(table: Table, prefix: string, ...valueEndings: string[]): Pair[] {
  return table.columns.flatMap((column, index): Pair[] => {
    const number = new RegExp(`^${prefix}(\\d+)name$`).exec(nameKey(column))?.[1];
    const value = columnOf(table, ...valueEndings.map((ending) => `${prefix}${number}${ending}`));
    return number && value >= 0 ? [[index, value]] : [];
  });
}

/** The table with a column for each name. It takes a pass over the rows to learn them. */
export async function withNamedColumns(
  table: Table,
  pairs: Pair[],
  traits: ColumnTraits = {},
): Promise<Table> {
  const columns = [...table.columns];
  const indexOf = new Map<string, number>();
  for await (const rows of table.rows()) {
    for (const { cells, fault } of rows) {
      for (const [name] of fault ? [] : pairs) {
        const key = nameKey(cells[name]);
        if (key === "" || indexOf.has(key)) continue;
        const isTaken = /^(id|title|name|description)$/.test(key) || columnOf(table, key) >= 0;
        indexOf.set(key, columns.push(isTaken ? `Option ${cells[name]}` : cells[name]) - 1);
      }
    }
  }
  const widen = (row: Row): Row => {
    const cells = columns.map((_, index) => (index < table.columns.length ? row.cells[index] : ""));
    for (const [name, value] of pairs) {
      const index = indexOf.get(nameKey(cells[name]));
      if (index !== undefined) cells[index] = cells[value];
    }
    return { ...row, cells };
  };
  return {
    ...rewritten(table, () => widen),
    columns,
    traits: new Map([
      ...(table.traits ?? []),
      ...Array.from(indexOf.values(), (index) => [index, traits] as const),
    ]),
  };
}

/** `start` is called for each pass, and gives what rewrites its rows. */
export function rewritten(table: Table, start: () => (row: Row) => Row): Table {
  return {
    ...table,
    async *rows(onProgress): AsyncGenerator<Row[]> {
      const rewrite = start();
      for await (const rows of table.rows(onProgress))
        yield rows.map((row) => (row.fault ? row : rewrite(row)));
    },
  };
}

export function withLists(table: Table, separator: string, ...names: string[]): Table {
  const traits = new Map(table.traits);
  for (const index of names.map((name) => columnOf(table, name))) {
    if (index >= 0 && !traits.get(index)?.separator) traits.set(index, { separator });
  }
  return { ...table, traits };
}
