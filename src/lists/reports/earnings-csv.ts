// One table of a report of earnings, as a spreadsheet reads it.

import { stringify } from "csv-stringify/sync";
import { findItemNames } from "../../store/catalog/items.js";
import type { Database } from "../../store/database/database.js";
import type { Earnings } from "./earnings.js";

const takings = ["lists", "clicks", "conversions", "revenue", "shopRevenue", "revenueShare"];
const slice = ["shown", "clicks", "conversions", "revenue"];
const mostItems = 10_000;

const columnsOf = {
  DAYS: ["day", ...takings],
  PLACEMENTS: ["placement", ...takings],
  POSITIONS: ["position", ...slice],
  SOURCES: ["source", ...slice],
  ITEMS: ["itemId", "title", "conversions", "revenue"],
};

export type TableName = keyof typeof columnsOf;
export const tableNames = Object.keys(columnsOf) as TableName[];

export async function csvOf(db: Database, earnings: Earnings, table: TableName): Promise<string> {
  const readers: Record<TableName, () => Promise<object[]>> = {
    DAYS: earnings.days,
    PLACEMENTS: earnings.placements,
    POSITIONS: earnings.positions,
    SOURCES: earnings.sources,
    ITEMS: () => namedItemsOf(db, earnings, mostItems),
  };
  return stringify(await readers[table](), {
    header: true,
    columns: columnsOf[table].map((key) => ({
      key,
      header: key.replace(/[A-Z]/g, "_$&").toLowerCase(),
    })),
    // A spreadsheet would run a title or an ID that starts with = + - or @.
    escape_formulas: true,
  });
}

/** A deleted item keeps its ID, and has no title. */
export async function namedItemsOf(
  db: Database,
  earnings: Earnings,
  first: number,
): Promise<{ itemId: string; title: string | null; conversions: number; revenue: number }[]> {
  const rows = await earnings.items(first);
  const names = await findItemNames(
    db,
    rows.map(({ item }) => item),
  );
  return rows.map(({ item, ...figures }, at) => ({
    ...figures,
    itemId: names[at].id,
    title: names[at].title,
  }));
}
