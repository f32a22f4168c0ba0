// Imports files into one real database, and reads back what it then holds.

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
        'DELETE FROM "Event"; DELETE FROM "User"; DELETE FROM "Item"; DELETE FROM "HeldType"',
      ),
    async load(kind, content, options) {
      const checked = await check(kind, content, { ...options, db });
      const summary = await checked.run(db);
      const badRows = checked.badRows.listed.map(({ line, message }) => `${line}: ${message}`);
      return { ...summary, badRows, columns: checked.columns, notes: checked.notes };
    },
    async items() {
      const rows = await select(`
        SELECT i.id, i.title, i.description, p.id AS parent, i.attributes
        FROM "Item" i LEFT JOIN "Item" p ON p.number = i."parentNumber" ORDER BY i.id`);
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
