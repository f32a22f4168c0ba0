// An alias is another name of an item, such as a SKU that all its sizes share. Events and sets keep
// the name that they were given, so it does not matter whether they or the catalog came first.
// An alias is stored as a deleted item, and so an item that is added with it as its ID takes its place.

import { chunk } from "es-toolkit/array";
import { type CatalogWrite, writeCatalog } from "../database/commit.js";
import type { Database, Transaction } from "../database/database.js";
import { isStorable } from "../validation.js";

export interface Naming {
  /** The item's ID. */
  id: string;
  alias: string;
}

const namesPerRead = 5_000;

/** For those of `names` that are aliases, the ID of the item that each names. */
export async function idsBehind(
  tx: Transaction,
  names: readonly string[],
): Promise<Map<string, string>> {
  const ids = new Map<string, string>();
  for (const some of chunk(names.filter(isStorable), namesPerRead)) {
    const rows = await tx.$queryRaw<Naming[]>`
      SELECT item.id, alias.id AS alias FROM "Item" alias JOIN "Item" item ON item.number = alias."aliasOf"
      WHERE alias.id = ANY(${some}::text[])`;
    for (const { id, alias } of rows) ids.set(alias, id);
  }
  return ids;
}

/** It leaves out an alias that is an item's ID, and one whose item is missing. None may be given twice. */
export async function addAliases(db: Database, namings: Naming[]): Promise<void> {
  await writeCatalog(db, async (write) => {
    const added = await write.tx.$queryRaw<{ number: number }[]>`
      INSERT INTO "Item" (number, id, attributes, deleted, "aliasOf", "contentVersion", "createdAt", "updatedAt")
      SELECT coalesce(old.number, "itemCount" - 1 + count(*) FILTER (WHERE old.number IS NULL) OVER (ORDER BY given.alias)),
        given.alias, '{}', true, item.number, 0, now(), now()
      FROM "Store", json_to_recordset(${JSON.stringify(namings)}::json) AS given(id text, alias text)
      JOIN "Item" item ON item.id = given.id AND NOT item.deleted
      LEFT JOIN "Item" old ON old.id = given.alias
      WHERE old.number IS NULL OR (old.deleted AND old."aliasOf" IS DISTINCT FROM item.number)
      ON CONFLICT (number) DO UPDATE SET "aliasOf" = excluded."aliasOf" RETURNING number`;
    return finish(write, added);
  });
}

/**
 * Gives items that are stored under `alias` their right ID, and keeps the old one as an alias. Where
 * an item has the right ID already, the two become that one. An item with variants stays as it is.
 */
export async function renameItems(db: Database, namings: Naming[]): Promise<void> {
  await writeCatalog(db, async (write) => {
    const changed = await write.tx.$queryRaw<{ number: number }[]>`
      WITH moves AS (
        SELECT old.*, given.id AS "newId", twin.deleted IS FALSE AS "hasTwin",
          coalesce(twin.number, "itemCount" - 1 + count(*) FILTER (WHERE twin.number IS NULL) OVER (ORDER BY old.number)) AS "newNumber"
        FROM "Store", json_to_recordset(${JSON.stringify(namings)}::json) AS given(id text, alias text)
        JOIN "Item" old ON old.id = given.alias AND NOT old.deleted
        LEFT JOIN "Item" twin ON twin.id = given.id
        WHERE NOT EXISTS (SELECT FROM "Item" WHERE "parentNumber" = old.number)),
      copies AS (
        INSERT INTO "Item" (number, id, title, description, "parentNumber", attributes, listed, "leftFeed",
          "contentVersion", "createdAt", "updatedAt")
        SELECT "newNumber", "newId", title, description, "parentNumber", attributes, listed, "leftFeed",
          ${write.version}::bigint, "createdAt", now() FROM moves WHERE NOT "hasTwin"
        ON CONFLICT (number) DO UPDATE SET title = excluded.title, description = excluded.description,
          "parentNumber" = excluded."parentNumber", attributes = excluded.attributes, listed = excluded.listed,
          "leftFeed" = excluded."leftFeed", deleted = false, "aliasOf" = NULL,
          "contentVersion" = excluded."contentVersion", "createdAt" = excluded."createdAt"),
      vectors AS (DELETE FROM "ItemVector" WHERE number IN (SELECT number FROM moves))
      UPDATE "Item" SET deleted = true, "aliasOf" = "newNumber", title = NULL, description = NULL,
        attributes = '{}', "parentNumber" = NULL, "vectorHash" = NULL
      FROM moves WHERE "Item".number = moves.number RETURNING "Item".number`;
    return finish(write, changed);
  });
}

/** Copies the blocks on these new aliases to their items. An alias keeps its own, for the next item that it names. */
async function finish({ tx, log }: CatalogWrite, aliases: { number: number }[]): Promise<object> {
  if (aliases.length === 0) return {};
  const numbers = aliases.map(({ number }) => number);
  const items = await tx.$queryRaw<{ number: number }[]>`
    WITH named AS (
      SELECT alias.id AS alias, item.id, item.number FROM "Item" alias JOIN "Item" item ON item.number = alias."aliasOf"
      WHERE alias.number = ANY(${numbers}::int[])),
    blocks AS (
      INSERT INTO "Block" ("itemId", reason, "parentId", "createdAt")
      SELECT id, reason, "parentId", "createdAt" FROM named JOIN "Block" ON "itemId" = named.alias
      ON CONFLICT DO NOTHING),
    counter AS (UPDATE "Store" SET "itemCount" = greatest("itemCount", (SELECT max(number) + 1 FROM "Item")))
    SELECT DISTINCT number FROM named`;
  log({ itemNumbers: [...numbers, ...items.map(({ number }) => number)] });
  return {};
}
