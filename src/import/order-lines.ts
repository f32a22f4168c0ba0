// Tells order lines from other events, and finds their columns.

import { builtInNameOf } from "../store/events/type-names.js";
import { orderColumn } from "./fields.js";
import { type Choices, type Mapping, nameKey } from "./mapping.js";
import { amountColumns } from "./row-ids.js";
import type { Table } from "./table.js";

const rowsSampled = 5_000;
const eventWord =
  /^(view|click|impression|(dis)?like|(addto)?cart|purchase|order|buy|refund|return|cancell?(ation)?)(e?d|s)?$/;

/** -1 if there is none. */
export function orderColumnOf({ columns }: Table): number {
  return columns.findIndex((column) => orderColumn.test(nameKey(column)));
}

/** A row's money is its own value or, failing that, its price times its quantity. */
export function chooseMoneyColumn({ columns }: Table, mapping: Mapping, choices: Choices): void {
  const value = mapping.get("value");
  // In a file with a price and no quantity, a column named "amount" is the quantity.
  const isCount = value !== undefined && nameKey(columns[value]) === "amount";
  if (isCount && !choices.has("value") && !choices.has("quantity")) {
    if (mapping.has("unitPrice") && !mapping.has("quantity"))
      mapping.set("quantity", value).delete("value");
  }
  if (choices.get("unitPrice")) {
    if (!choices.has("value")) mapping.delete("value");
  } else if (mapping.has("value") || choices.has("value")) mapping.delete("unitPrice");
}

export function amountColumnOf(
  { columns }: Table,
  mapping: Mapping,
  skipped: Set<number>,
): number | undefined {
  const asOther = ["userId", "itemId", "type", "rating", "occurredAt", "requestId", "id"].map(
    (field) => mapping.get(field),
  );
  const keys = columns.map((column, index) => (asOther.includes(index) ? "" : nameKey(column)));
  const index = amountColumns.map((key) => keys.indexOf(key)).find((found) => found >= 0);
  return index === undefined || skipped.has(index) ? undefined : index;
}

/** A column such as "order" may count each user's events or orders from 1, and then names no order. */
export async function countsPerUser(table: Table, mapping: Mapping): Promise<boolean> {
  const [order, user] = [mapping.get("orderId"), mapping.get("userId")];
  if (order === undefined || user === undefined) return false;
  const [users, shared] = [new Map<string, string>(), new Set<string>()];
  let count = 0;
  for await (const rows of table.rows()) {
    for (const { cells, fault } of rows) {
      if (fault || !/^\d{1,3}$/.test(cells[order]) || cells[user] === "") continue;
      if (cells[user] !== (users.get(cells[order]) ?? cells[user])) shared.add(cells[order]);
      users.set(cells[order], cells[user]);
    }
    count += rows.length;
    if (count >= rowsSampled) break;
  }
  return shared.has("1") && shared.has("2");
}

/** Beside an order's number, a column named just "Type" is mostly the product's, such as Shoes. */
export async function isProductType(table: Table, column: number): Promise<boolean> {
  const order = orderColumnOf(table);
  if (order < 0 || nameKey(table.columns[column]) !== "type") return false;
  for await (const rows of table.rows()) {
    const sound = rows.filter(({ fault }) => !fault);
    const types = new Set(sound.map(({ cells }) => cells[column]));
    if ([...types].some((type) => eventWord.test(nameKey(type)) || builtInNameOf(type)))
      return false;
    // A log of all kinds of events has order numbers on only some of them.
    if (sound.some(({ cells }) => cells[column] && !cells[order])) return false;
  }
  return true;
}
