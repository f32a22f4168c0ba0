// Which of the catalog's items a model learns from, and the content of those and of the others.

import { chunk } from "es-toolkit/array";
import { Bitmap } from "../../engine/bitmap.js";
import { grown } from "../../engine/grow.js";
import type { ItemContent, ItemPage } from "../../models/learning.js";
import { IdTable } from "../../search/id-table.js";
import type { Item } from "../catalog/item-types.js";
import { contentsOf } from "../catalog/item-vectors.js";
import { countItemsEver, scanItems } from "../catalog/items.js";
import { headVersion } from "../database/change-log.js";
import type { Database } from "../database/database.js";
import { Prisma } from "../generated/client.js";

export interface ItemData {
  contents: ItemContent[]; // [row]
  itemNumbers: Int32Array; // [row]
  ids: string[]; // [row]
  /** Read first: an item that changes during the read counts as changed after the training. */
  catalogVersion: number;
  /** How many more items there are at most, which `scanOtherItems` reads. */
  otherCount: number;
}

const pageLength = 2_000;
const isProduct = Prisma.sql`NOT deleted AND "parentNumber" IS NULL`;

/** Variants do not count, nor do the items whose words have changed since `catalogVersion`. */
export async function countProducts(
  db: Database,
  catalogVersion = Number.MAX_SAFE_INTEGER,
): Promise<number> {
  const [{ count }] = await db.prisma.$queryRaw<{ count: number }[]>`
    SELECT count(*)::int FROM "Item" WHERE ${isProduct} AND "contentVersion" <= ${catalogVersion}::bigint`;
  return count;
}

/**
 * Of more than `most` items, it takes those with the most events. A variant has no row of its own:
 * its ID leads to its parent's, as an alias leads to its item's.
 */
export async function readItems(
  db: Database,
  most = Infinity,
): Promise<{ data: ItemData; rowOf(id: string): number | undefined }> {
  const catalogVersion = await headVersion(db);
  let unread = await countProducts(db, catalogVersion);
  const hasOthers = unread > most;
  const pages = hasOthers ? scanFamilies(db, await mostWanted(db, most)) : scanItems(db.prisma);
  const contents: ItemContent[] = [];
  const ids: string[] = [];
  const itemNumbers: number[] = [];
  const names = new IdTable();
  let leadsTo = new Int32Array(0); // [item]
  let rows = new Int32Array(0); // [item]
  for await (const page of pages) {
    for (const { id, number, parentNumber, aliasOf } of page) {
      names.put(number, id);
      leadsTo = grown(leadsTo, number + 1, -1);
      leadsTo[number] = aliasOf ?? parentNumber ?? -1;
    }
    const roots = page.filter(({ deleted, parentNumber }) => !deleted && parentNumber === null);
    for (const { id, number, contentVersion } of roots) {
      if (contentVersion <= catalogVersion) unread--;
      rows = grown(rows, number + 1, -1);
      rows[number] = ids.push(id) - 1;
      itemNumbers.push(number);
    }
    contents.push(...(await contentsOf(db, roots)));
  }
  const behind = (item: number): number => (leadsTo[item] >= 0 ? leadsTo[item] : item);
  return {
    data: {
      contents,
      ids,
      itemNumbers: Int32Array.from(itemNumbers),
      catalogVersion,
      otherCount: hasOthers ? unread : 0,
    },
    rowOf(id): number | undefined {
      // Twice, for an alias of a variant.
      const row = rows[behind(behind(names.find(id)))];
      return row >= 0 ? row : undefined;
    },
  };
}

/** Those that `readItems` left out. One that has changed since is not among them, and comes to the model as a new item does. */
export async function* scanOtherItems(
  db: Database,
  { itemNumbers, catalogVersion }: ItemData,
): AsyncGenerator<ItemPage> {
  const known = new Bitmap(itemNumbers);
  for (let from = 0, end = await countItemsEver(db); from < end; from += pageLength) {
    // As JSON text, because Prisma would walk through every value of a JSON column.
    const [{ page }] = await db.prisma.$queryRaw<{ page: string }[]>`
      SELECT coalesce(json_agg(p), '[]')::text AS page FROM (
        SELECT number, title, description, attributes, "vectorHash" FROM "Item"
        WHERE number >= ${from} AND number < ${from + pageLength} AND ${isProduct}
          AND "contentVersion" <= ${catalogVersion} ORDER BY number) p`;
    const items = (JSON.parse(page) as Item[]).filter(({ number }) => !known.has(number));
    if (items.length === 0) continue;
    yield {
      itemNumbers: Int32Array.from(items, ({ number }) => number),
      contents: await contentsOf(db, items),
    };
  }
}

/** In the order of their numbers. Ties go by a hash, so that the items with no events are a fair sample. */
async function mostWanted(db: Database, count: number): Promise<number[]> {
  const [{ numbers }] = await db.prisma.$queryRaw<{ numbers: string }[]>`
    WITH named AS (SELECT "itemId" AS id, count(*) AS events FROM "Event" GROUP BY 1),
    wanted AS (
      SELECT coalesce(item."parentNumber", item.number) AS number, sum(events) AS events
      FROM named JOIN "Item" name USING (id) JOIN "Item" item ON item.number = coalesce(name."aliasOf", name.number)
      GROUP BY 1)
    SELECT json_agg(number ORDER BY number)::text AS numbers FROM (
      SELECT number FROM "Item" LEFT JOIN wanted USING (number) WHERE ${isProduct}
      ORDER BY events DESC NULLS LAST, hashint4(number), number LIMIT ${count}) chosen`;
  return JSON.parse(numbers);
}

/** These items with their variants, and then all aliases. */
async function* scanFamilies(db: Database, roots: number[]): AsyncGenerator<Item[]> {
  for (const numbers of chunk(roots, pageLength))
    yield await db.prisma.$queryRaw<Item[]>`
      SELECT * FROM "Item" WHERE number = ANY(${numbers}::int[]) OR "parentNumber" = ANY(${numbers}::int[])
      ORDER BY number`;
  yield* scanItems(db.prisma, Prisma.sql`"aliasOf" IS NOT NULL`);
}
