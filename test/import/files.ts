// Writes files for the importer, and imports them into one real database.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { openSource, planImport } from "../../src/import/import-file.js";
import { atEnd, temporaryDatabase, temporaryFolder } from "../support/database.js";

const folder = temporaryFolder();
export const path = join(folder, "shop.csv");

const emptyDatabase = {
  prisma: { heldType: { findMany: async () => [] }, $queryRaw: async () => [] },
};

/** `as` is the file's name, which decides its format. */
export async function plan(
  kind,
  content,
  { as = "shop.csv", db = emptyDatabase, ...options } = {},
) {
  writeFileSync(join(folder, as), content);
  const source = await openSource(kind, join(folder, as), options);
  atEnd(source.close);
  return planImport(kind, source, db);
}

/** The message that planning fails with, with the file's folder left out. */
export function refusal(kind, content, options) {
  return plan(kind, content, options).then(
    () => "It was accepted.",
    (error) =>
      `${error.name}: ${error.message.replaceAll(`${folder}/`, "")}`.replace("InputError: ", ""),
  );
}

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
      const planned = await plan(kind, content, { ...options, db });
      const summary = await planned.run(db);
      const badRows = planned.badRows.listed.map(({ line, message }) => `${line}: ${message}`);
      return { ...summary, badRows, columns: planned.columns, notes: planned.notes };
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
