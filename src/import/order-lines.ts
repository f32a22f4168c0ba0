// Tells order lines from other events.

import { orderColumn } from "./fields.js";
import { nameKey } from "./mapping.js";
import type { Table } from "./table.js";

const eventWord =
  /^(view|click|impression|(dis)?like|(addto)?cart|purchase|order|buy|refund|return|cancell?(ation)?)(e?d|s)?$/;

/** -1 if there is none. */
export function orderColumnOf({ columns }: Table): number {
  return columns.findIndex((column) => orderColumn.test(nameKey(column)));
}

/** Beside an order's number, a column named just "Type" is mostly the product's, such as Shoes. */
export async function isProductType(table: Table, column: number): Promise<boolean> {
  const order = orderColumnOf(table);
  if (order < 0 || nameKey(table.columns[column]) !== "type") return false;
  for await (const rows of table.rows()) {
    const sound = rows.filter(({ fault }) => !fault);
    const types = new Set(sound.map(({ cells }) => cells[column]));
    if ([...types].some((type) => eventWord.test(nameKey(type)))) return false;
    // A log of all kinds of events has order numbers on only some of them.
    if (sound.some(({ cells }) => cells[column] && !cells[order])) return false;
  }
  return true;
}
