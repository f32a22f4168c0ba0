// Refuses a file of another kind than the command names, before it can write onto what is stored.

import { InputError } from "../errors.js";
import { itemColumns, type Kind, lineOrderColumns, userColumns } from "./fields.js";
import type { Source } from "./steps.js";
import { columnOf, firstRows } from "./systems/columns.js";

const ofEvents = `rating stars eventtype event eventname feedbacktype ${lineOrderColumns}`;
const ofPeople = "email firstname lastname";
const ofProducts = "productname itemname sku price regularprice variantprice itemid productid";

export class WrongKind extends InputError {
  constructor(
    readonly right: Kind,
    message: string,
  ) {
    super(message);
  }
}

/** A column that --skip names gives no sign, so that flag settles a file that only looks wrong. */
export async function refuseWrongKind(kind: "items" | "users", source: Source): Promise<void> {
  const { table, skipped, mapping } = source;
  if (table.system) return;
  const columns = table.columns.map((column, index) => (skipped.has(index) ? "" : column));
  const find = (names: string): number => columnOf({ columns }, names);
  const refuse = (right: Kind, sign: number): never => {
    throw new WrongKind(
      right,
      `${table.name} looks like a file of ${right}, since it has the column "${columns[sign]}". Import it with: espalier import ${right} FILE. If it does hold ${kind}, add --skip "${columns[sign]}".`,
    );
  };
  const id = mapping.get("id") as number;
  const other = find(kind === "items" ? userColumns : itemColumns);
  if (other >= 0 && other !== id) {
    const partners = new Map<string, string>();
    const hasSeveral = (await firstRows(table, 5_000)).some(({ cells }) => {
      const before = partners.get(cells[id]) ?? cells[other];
      partners.set(cells[id], before);
      return before !== "" && cells[other] !== "" && before !== cells[other];
    });
    // Items and users have times too, but then they have other columns as well.
    const isLog = find("timestamp") >= 0 && columns.filter(Boolean).length === 3;
    const isOfPairs =
      find(kind === "items" ? itemColumns : userColumns) >= 0 && (isLog || find(ofEvents) >= 0);
    if (hasSeveral || isOfPairs) refuse("events", other);
  }
  // A marketplace's items may name their sellers, but then they have titles.
  const isNamed = kind === "items" && mapping.has("title");
  const person = find(isNamed ? ofPeople : `${ofPeople} customerid userid`);
  if (kind === "items" && person >= 0 && find(`title handle ${ofProducts}`) < 0)
    refuse("users", person);
  if (kind === "users" && person < 0 && find(ofProducts) >= 0) refuse("items", find(ofProducts));
}
