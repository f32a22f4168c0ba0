// Reads which items there are, with none of their content.

import type { Database } from "../database/database.js";
import { Prisma } from "../generated/client.js";
import { isStorable } from "../validation.js";
import { countItemsEver } from "./items.js";

export interface StoredId {
  number: number;
  id: string;
  isVariant: boolean;
  listed: boolean;
}

export interface ItemCounts {
  items: number;
  variants: number;
}

const rowsPerRead = 5_000;

export async function* scanItemIds(
  db: Database,
  { withDeleted = false }: { withDeleted?: boolean } = {},
): AsyncGenerator<StoredId[]> {
  for (let after = -1; ; ) {
    const page = await db.prisma.$queryRaw<StoredId[]>`
      SELECT number, id, "parentNumber" IS NOT NULL AS "isVariant", listed FROM "Item"
      WHERE number > ${after} AND (${withDeleted} OR NOT deleted) ORDER BY number LIMIT ${rowsPerRead}`;
    if (page.length === 0) return;
    yield page;
    after = page[page.length - 1].number;
  }
}

/** The first `most` by their order. */
export async function idsStartingWith(
  db: Database,
  start: string,
  most: number,
): Promise<string[]> {
  if (!isStorable(start)) return [];
  const found = await db.prisma.$queryRaw<{ id: string }[]>`
    SELECT id FROM "Item" WHERE starts_with(id, ${start}) AND NOT deleted ORDER BY id LIMIT ${most}`;
  return found.map(({ id }) => id);
}

/** The listed ones that have none of these IDs. No statement holds an embedded database for long. */
export async function countItemsBeside(
  db: Database,
  pagesOfIds: Iterable<string[]>,
): Promise<ItemCounts> {
  const total = { items: 0, variants: 0 };
  const count = async (which: Prisma.Sql, sign: number): Promise<void> => {
    const [{ items, variants }] = await db.prisma.$queryRaw<ItemCounts[]>`
      SELECT (count(*) - count("parentNumber"))::int AS items, count("parentNumber")::int AS variants
      FROM "Item" WHERE ${which} AND listed AND NOT deleted`;
    total.items += sign * items;
    total.variants += sign * variants;
  };
  const [end, step] = [await countItemsEver(db), 10 * rowsPerRead];
  for (let from = 0; from < end; from += step)
    await count(Prisma.sql`number >= ${from} AND number < ${from + step}`, 1);
  for (const some of pagesOfIds) await count(Prisma.sql`id = ANY(${some}::text[])`, -1);
  return total;
}
