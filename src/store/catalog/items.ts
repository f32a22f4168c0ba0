// Reads and writes items.

import { writeCatalog } from "../database/commit.js";
import type { Database, Transaction } from "../database/database.js";
import { Prisma } from "../generated/client.js";
import type { ItemInput, Problem } from "../inputs.js";
import { checkItem, isStorable, notFound, screenRows } from "../validation.js";
import { passBlocksOn } from "./blocks.js";
import type { Item, ItemWriteResult } from "./item-types.js";
import { commitGroup, takeGroup } from "./upsert-group.js";

export async function findItems(db: Database, ids: readonly string[]): Promise<Item[]> {
  return db.prisma.$queryRaw<Item[]>`
    SELECT * FROM "Item" WHERE id = ANY(${ids.filter(isStorable)}::text[]) AND NOT deleted`;
}

export function findItemsByNumber(db: Database, numbers: readonly number[]): Promise<Item[]> {
  return db.prisma.$queryRaw<Item[]>`
    SELECT * FROM "Item" WHERE number = ANY(${numbers}::int[]) AND NOT deleted`;
}

/** An alias of an item counts too. */
export async function existingItemIds(db: Database, ids: readonly string[]): Promise<Set<string>> {
  const rows = await db.prisma.$queryRaw<{ id: string }[]>`
    SELECT id FROM "Item" named WHERE id = ANY(${ids.filter(isStorable)}::text[])
      AND (NOT deleted OR (SELECT NOT deleted FROM "Item" WHERE number = named."aliasOf"))`;
  return new Set(rows.map(({ id }) => id));
}

/** How many items there have ever been, counting variants and deleted items. */
export async function countItemsEver(db: Database): Promise<number> {
  return (await db.prisma.store.findFirstOrThrow()).itemCount;
}

/** Every item in the order of its number, deleted ones too, a page at a time. */
export async function* scanItems(
  tx: Transaction,
  which = Prisma.sql`true`,
): AsyncGenerator<Item[]> {
  for (let after = -1; ; ) {
    const page = await tx.$queryRaw<Item[]>`
      SELECT * FROM "Item" WHERE number > ${after} AND ${which} ORDER BY number LIMIT 2000`;
    if (page.length === 0) return;
    yield page;
    after = page[page.length - 1].number;
  }
}

/** The items, less variants, whose text or vector changed after `version`, in the order of those changes. */
export async function* scanRewordedItems(db: Database, version: number): AsyncGenerator<Item[]> {
  const take = 2000;
  for (let after = { contentVersion: BigInt(version + 1), number: -1 }; ; ) {
    const page = await db.following.$queryRaw<Item[]>`
      SELECT * FROM "Item"
      WHERE ("contentVersion", number) > (${after.contentVersion}, ${after.number})
        AND NOT deleted AND "parentNumber" IS NULL
      ORDER BY "contentVersion", number LIMIT ${take}`;
    if (page.length > 0) yield page;
    if (page.length < take) return;
    after = page[take - 1];
  }
}

/** Calls that wait for their turn together share a commit. */
export function upsertItems(
  db: Database,
  rows: readonly ItemInput[],
  { atomic = false }: { atomic?: boolean } = {},
): Promise<ItemWriteResult> {
  return new Promise((resolve, reject) => {
    db.waitingUpserts.push({ ...screenRows(rows, db.limits, checkItem), atomic, resolve, reject });
    void db.writeTurn.runExclusive(() => commitGroup(db, takeGroup(db.waitingUpserts)));
  });
}

/** An item's variants go with it. A product remembers the variants that it loses. */
export function deleteItems(db: Database, ids: readonly string[]): Promise<ItemWriteResult> {
  return writeCatalog(db, async ({ tx, log }) => {
    const deleted = await tx.$queryRaw<Pick<Item, "number" | "id" | "parentNumber">[]>`
      WITH named AS (
        SELECT number, id, "parentNumber" FROM "Item"
        WHERE id = ANY(${ids.filter(isStorable)}::text[]) AND NOT deleted)
      SELECT * FROM named
      UNION SELECT number, id, "parentNumber" FROM "Item"
      WHERE "parentNumber" = ANY(ARRAY(SELECT number FROM named))`;
    const itemNumbers = deleted.map(({ number }) => number);
    const leavers = deleted.flatMap(({ number, parentNumber }): [number, number][] =>
      parentNumber === null ? [] : [[parentNumber, number]],
    );
    const products = [...new Set(leavers.map(([product]) => product))];
    if (products.length > 0) {
      await tx.$executeRaw`
        WITH blocks AS (${passBlocksOn(leavers)})
        UPDATE "Item" product SET "lastVariants" = lost.variants FROM (
          SELECT "parentNumber", array_agg(number ORDER BY number) AS variants FROM "Item"
          WHERE number = ANY(${itemNumbers}::int[]) GROUP BY "parentNumber") lost
        WHERE product.number = ANY(${products}::int[]) AND product.number = lost."parentNumber"`;
    }
    if (deleted.length > 0) {
      await tx.$executeRaw`
        WITH vectors AS (DELETE FROM "ItemVector" WHERE number = ANY(${itemNumbers}::int[]))
        UPDATE "Item" SET deleted = true, title = NULL, description = NULL, attributes = '{}',
          "parentNumber" = NULL, "vectorHash" = NULL, "updatedAt" = now()
        WHERE number = ANY(${itemNumbers}::int[])`;
      log({ itemNumbers: [...itemNumbers, ...products] });
    }
    const found = new Set(deleted.map(({ id }) => id));
    const problems = ids.flatMap((id, index): Problem[] =>
      found.has(id) ? [] : [notFound([index], `There is no item "${id}".`)],
    );
    return {
      count: new Set(ids.filter((id) => found.has(id))).size,
      changed: found.size,
      problems,
    };
  });
}

/** In the order of the numbers. A title is cut short, and a deleted item has none. */
export function findItemNames(
  db: Database,
  numbers: number[],
): Promise<{ id: string; title: string | null }[]> {
  return db.prisma.$queryRaw`
    SELECT id, title FROM unnest(${numbers}::int[]) WITH ORDINALITY AS asked(number, place), LATERAL (
      SELECT id, left(title, 300) AS title FROM "Item" WHERE number = asked.number LIMIT 1) item
    ORDER BY place`;
}
