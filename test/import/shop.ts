// Imports files into one real database, and reads back what it then holds.

import { parse } from "csv-parse/sync";
import { stringify } from "csv-stringify/sync";
import { temporaryDatabase } from "../support/database.js";
import { check } from "./files.js";

export async function openShop() {
  const db = await temporaryDatabase();
  const select = async (sql) => (await db.pool.query(sql)).rows;
  const withoutNulls = (row) =>
    Object.fromEntries(Object.entries(row).filter(([, v]) => v !== null));
  return {
    db,
    clear: () =>
      db.pool.query(
        'DELETE FROM "Event"; DELETE FROM "User"; DELETE FROM "MergedUser"; DELETE FROM "Item"; DELETE FROM "HeldType"',
      ),
    async load(kind, content, options) {
      const checked = await check(kind, content, { ...options, db });
      const summary = await checked.run(db);
      const badRows = checked.badRows.listed.map(({ line, message }) => `${line}: ${message}`);
      return { ...summary, badRows, columns: checked.columns, notes: checked.notes };
    },
    /** As a spreadsheet in a German Windows saves it, with a title above and an empty row below. */
    resaved(content) {
      const inGerman = (cell) =>
        /^(true|false)$/.test(cell)
          ? cell.toUpperCase()
          : cell.replace(/^(-?\d+)\.(\d\d?)$/, "$1,$2");
      const rows = parse(content).map((cells) => cells.map(inGerman));
      const options = { delimiter: ";", record_delimiter: "windows", bom: true };
      return stringify([["Export"], [], ...rows, rows[0].map(() => "")], options);
    },
    async items() {
      const rows = await select(`
        SELECT i.id, i.title, i.description, p.id AS parent, i.attributes, nullif(i.listed, true) AS listed
        FROM "Item" i LEFT JOIN "Item" p ON p.number = i."parentNumber"
        WHERE i."aliasOf" IS NULL ORDER BY i.id`);
      return rows.map(({ attributes, ...row }) => ({ ...attributes, ...withoutNulls(row) }));
    },
    users: () => select('SELECT id, attributes FROM "User" ORDER BY id'),
    async events() {
      const rows = await select(`
        SELECT "userId", "itemId", type, rating, "orderId", quantity, value, market, "occurredAt" FROM "Event"
        ORDER BY "occurredAt", number`);
      return rows.map(withoutNulls);
    },
  };
}
