// Spots a file that was cut in its last cell. Many whole files have no line end either, so the sign is
// that the cell holds only the start of what is stored.

import { idsStartingWith } from "../store/catalog/item-ids.js";
import { findItems } from "../store/catalog/items.js";
import { parentsOf } from "../store/catalog/stored-shapes.js";
import type { Database } from "../store/database/database.js";
import { findLine } from "../store/events/listing.js";
import type { Attributes } from "../store/inputs.js";
import { findUsers } from "../store/users/users.js";
import { quoted } from "./cells.js";
import type { RowEvent } from "./event-rows.js";
import type { Entry } from "./same-id.js";
import type { ColumnUse, Source } from "./steps.js";

type Holder = {
  title?: unknown;
  description?: unknown;
  attributes: Record<string, unknown> | Attributes;
};

/** Why the last row is bad, if it is. `entries` are the item and the variants that it is a part of. */
export async function faultOfCutEntry(
  db: Database,
  kind: "items" | "users",
  { entries, entry, cell, use }: { entries: Entry[]; entry: Entry; cell: string; use: ColumnUse },
): Promise<string | undefined> {
  const ids = [entry.id, entry.parentId ?? entry.id];
  const stored = await (kind === "items" ? findItems(db, ids) : findUsers(db, ids));
  const isStored = stored.some(({ id }) => id === entry.id);
  if (kind === "items" && !use.type && use.target === (isStored ? "parentId" : "id")) {
    const before = isStored
      ? (await parentsOf(db, [[entry.id]])).get(entry.id)
      : (await idsStartingWith(db, entry.id, 1)).at(0);
    const after = isStored ? entry.parentId : entry.id;
    return isStartOf(cell, after, before) ? faultOf(use.column, cell, before) : undefined;
  }
  if (!isStored) return undefined;
  // A variant shows its product's value where it has none.
  const valueAmong = (all: (Holder & { id: string })[]): unknown =>
    ids
      .map((id) =>
        valueIn(
          all.find((one) => one.id === id),
          use,
        ),
      )
      .find((value) => value != null);
  const parent = stored.filter(({ id }) => !entries.some((one) => one.id === id));
  const before = valueAmong(stored);
  // With an empty cell, a variant may have inherited the very value that it has lost.
  const after = valueAmong([...entries, ...parent]);
  return isStartOf(cell, after, before) ? faultOf(use.column, cell, before) : undefined;
}

/** The same for an order's line, whose stored amounts a file would correct. */
export async function faultOfCutLine(
  db: Database,
  { table, mapping }: Source,
  { orderId, itemId, quantity, value }: RowEvent,
  cell: string,
): Promise<string | undefined> {
  const last = table.lastColumn as number;
  const stored = orderId == null ? undefined : await findLine(db, orderId, itemId);
  if (!stored) return undefined;
  const priceOf = (money?: number | null, count?: number | null): number | undefined =>
    money == null ? undefined : Number((money / (count ?? 1)).toPrecision(12));
  const values: Record<string, unknown[]> = {
    quantity: [quantity, stored.quantity],
    value: [value, stored.value],
    unitPrice: [priceOf(value, quantity), priceOf(stored.value, stored.quantity)],
  };
  const [after, before] =
    Object.entries(values).find(([field]) => mapping.get(field) === last)?.[1] ?? [];
  return cell !== "" && isStartOf(cell, after, before)
    ? faultOf(table.columns[last], cell, before)
    : undefined;
}

function valueIn(holder: Holder | undefined, { target = "", type }: ColumnUse): unknown {
  if (type) return holder?.attributes[target];
  return target === "title" || target === "description" ? holder?.[target] : undefined;
}

function isStartOf(cell: string, after: unknown, before: unknown): boolean {
  if (before == null || JSON.stringify(after) === JSON.stringify(before)) return false;
  if (typeof before !== "number") {
    const plain = (text: string): string =>
      text.replace(/\s*[|,]\s*|(?<=\d)T(?=\d)| /g, " ").trim();
    return plain([before].flat().join("|")).startsWith(plain(cell));
  }
  const digits = cell.replace(/[^\d.,-]/g, "");
  const readings = [digits.replaceAll(",", ""), digits.replaceAll(".", "").replace(",", ".")];
  return readings.some((reading) => String(before).startsWith(reading));
}

function faultOf(column: string, cell: string, before: unknown): string {
  return `${column}: The file ends in ${quoted(cell)} with no line end, and ${quoted(String(before))} is stored, so it seems cut short. Copy it again, or end the line if it is whole.`;
}
