// What the logs of analytics systems share: a guest goes by a pseudonymous ID, one event may list
// several items, and most events are about no item.

import { builtInNameOf } from "../../store/events/type-names.js";
import { isRecord } from "../../store/validation.js";
import { meansNothing } from "../cells.js";
import { cellOf } from "../formats/typed-cells.js";
import type { Row, Table } from "../table.js";
import { columnOf, rewritten } from "./columns.js";

/** All are names of columns, but for `keys`. */
export interface Tracking {
  type: string;
  user: string;
  guest: string;
  order: string;
  /** An ID of the whole event. Each of its items gets one of its own. */
  id?: string;
  /** It holds the items, as a JSON list of objects. */
  list: string;
  /** For each field: its columns in an event with one item, and its keys in the list's objects. */
  item: Record<"itemId" | "quantity" | "unitPrice", { columns: string; keys: string[] }>;
}

/** Gives a table with a row for each item of each event. */
export function withItemRows(table: Table, tracking: Tracking): Table {
  const columns = [...table.columns];
  const find = (names = ""): number => (names ? columnOf(table, names) : -1);
  const [type, guest, order, list, id] = [
    tracking.type,
    tracking.guest,
    tracking.order,
    tracking.list,
    tracking.id,
  ].map(find);
  const findOrAdd = (names: string, name: string): number =>
    find(names) >= 0 ? find(names) : columns.push(name) - 1;
  const user = findOrAdd(tracking.user, `user, or else ${columns[guest] ?? "none"}`);
  const fields = Object.entries(tracking.item).map(([field, { columns: names, keys }]) => ({
    field,
    keys,
    index: findOrAdd(names, `${columns[list] ?? "items"}.${keys[0]}`),
    others: names
      .split(" ")
      .map(find)
      .filter((index) => index >= 0),
  }));
  const item = fields[0].index;

  const expand = (row: Row): Row[] => {
    const { cells } = row;
    if (isMissing(cells[user])) cells[user] = isMissing(cells[guest]) ? "" : cells[guest];
    const items = itemsIn(cells[list]);
    if (!items) return [{ ...row, fault: `${columns[list]}: This is not a JSON list of items.` }];
    const rows = items.map((one, place) => {
      const own = [...cells];
      for (const { index, keys } of fields)
        own[index] = keys.map((key) => cellOf(one[key])).find((cell) => !isMissing(cell)) ?? "";
      if (cells[id]) own[id] = `${cells[id]}/${place + 1}`;
      return { ...row, cells: own, hasNoItem: own[item] === "" };
    });
    if (rows.some(({ hasNoItem }) => !hasNoItem)) return rows;
    const hasOrder = !isMissing(cells[order]);
    for (const { index, others } of fields)
      cells[index] = others.map((other) => cells[other]).find((cell) => !isMissing(cell)) ?? "";
    if (cells[item] !== "") return [row];
    // A refund that lists no items is of the whole order.
    const isUndone = hasOrder && builtInNameOf(cells[type] ?? "") === "refund";
    return [{ ...row, isUndone, hasNoItem: !isUndone }];
  };
  const fieldColumns = Object.fromEntries(
    fields.map(({ field, index }) => [field, columns[index]]),
  );
  return {
    ...rewritten(table, () => expand, columns),
    fieldColumns: { ...fieldColumns, userId: columns[user] },
    helping: [guest, list],
  };
}

function isMissing(cell = ""): boolean {
  return meansNothing(cell) || /^(\(not set\)|<other>|undefined)$/i.test(cell);
}

/** Undefined if the cell is no JSON. */
function itemsIn(cell = ""): Record<string, unknown>[] | undefined {
  if (meansNothing(cell)) return [];
  try {
    // An ID may have more digits than a number keeps.
    const exact = cell.replace(
      /("(?:[^"\\]|\\.)*")|(?<![\d.])\d{16,}(?![\d.eE])/g,
      (all, text) => text ?? `"${all}"`,
    );
    return [JSON.parse(exact)].flat().filter(isRecord);
  } catch {
    return undefined;
  }
}
