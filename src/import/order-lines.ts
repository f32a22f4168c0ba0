// Tells order lines from other events, and finds their columns.

import { builtInNameOf } from "../catalog/events/type-names.js";
import { orderColumn } from "./fields.js";
import { type Choices, type Mapping, nameKey } from "./mapping.js";
import { amountColumns } from "./row-ids.js";
import type { Table } from "./table.js";

const eventWord =
  /^(view|click|impression|(dis)?like|(addto)?cart|purchase|order|buy|refund|return|cancell?(ation)?)(e?d|s)?$/;

/** -1 if there is none. */
export function orderColumnOf({ columns }: Table): number {
  return columns.findIndex((column) => orderColumn.test(nameKey(column)));
}

/** Shopify's export has an order's number under "Name". */
export function withOrderName(table: Table): Table {
  const keys = table.columns.map(nameKey);
  if (!keys.includes("name") || !keys.includes("lineitemname")) return table;
  return { ...table, fieldColumns: { orderId: table.columns[keys.indexOf("name")] } };
}

/** A row's money is its own value or, failing that, its price times its quantity. */
export function chooseMoneyColumn({ columns }: Table, mapping: Mapping, choices: Choices): void {
  const value = mapping.get("value");
  // Beside a price and no quantity, an amount is how many.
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
  choices: Choices,
  skipped: Set<number>,
): number | undefined {
  if (choices.has("value")) return mapping.get("value");
  const asOther = ["userId", "itemId", "type", "rating", "occurredAt", "requestId", "id"].map(
    (field) => mapping.get(field),
  );
  const keys = columns.map((column, index) => (asOther.includes(index) ? "" : nameKey(column)));
  const index = amountColumns.map((key) => keys.indexOf(key)).find((found) => found >= 0);
  return index === undefined || skipped.has(index) ? undefined : index;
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
