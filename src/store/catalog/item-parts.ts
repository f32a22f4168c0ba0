// Reads items for an answer. An item may be large, and a page has hundreds, so the first read leaves
// out the long parts, and only those that a query asks for are read afterwards.

import type { Database } from "../database/database.js";
import { Prisma } from "../generated/client.js";
import { isStorable } from "../validation.js";
import { idsBehind } from "./aliases.js";
import type { Item } from "./item-types.js";

export type ItemPart = "title" | "description" | "attributes";

/** A part that was left out is null, and its bit is set in `leftOut`. */
export type ShortItem = Item & { leftOut?: number };

const bits: Record<ItemPart, number> = { title: 1, description: 2, attributes: 4 };
/** Byte limits for each part: in one statement, whose rows share it equally, and in one row. */
const [statementBytes, rowBytes] = [1024 * 1024, 16 * 1024];
/** Compressed attributes must be unpacked to be measured. With more rows, they are just left out. */
const mostUnpacked = 64;

export function isLeftOut({ leftOut = 0 }: ShortItem, part: ItemPart): boolean {
  return (leftOut & bits[part]) !== 0;
}

/** In the order of `ids`. An alias gives the item that it names. */
export async function findShortItems(
  db: Database,
  ids: readonly string[],
): Promise<(ShortItem | null)[]> {
  const found = new Map<string, ShortItem>();
  const find = async (some: readonly string[]): Promise<void> => {
    const which = Prisma.sql`id = ANY(${some.filter(isStorable)}::text[])`;
    for (const item of await read(db, which, some.length)) found.set(item.id, item);
  };
  await find([...new Set(ids)]);
  const named = await idsBehind(
    db.prisma,
    ids.filter((id) => !found.has(id)),
  );
  if (named.size > 0) await find([...named.values()]);
  return ids.map((id) => found.get(named.get(id) ?? id) ?? null);
}

export function findShortItemsByNumber(
  db: Database,
  numbers: readonly number[],
): Promise<ShortItem[]> {
  return read(db, Prisma.sql`number = ANY(${numbers}::int[])`, numbers.length);
}

async function read(db: Database, which: Prisma.Sql, count: number): Promise<ShortItem[]> {
  const mostBytes = Math.min(rowBytes, Math.floor(statementBytes / count));
  // OFFSET 0 keeps the planner from working out the bits again for each use of them.
  return db.prompt.$queryRaw<ShortItem[]>`
    SELECT number, id, "parentNumber", listed, "createdAt", "updatedAt", "leftOut",
      CASE WHEN "leftOut" & 1 = 0 THEN title END AS title,
      CASE WHEN "leftOut" & 2 = 0 THEN description END AS description,
      CASE WHEN "leftOut" & 4 = 0 THEN attributes END AS attributes
    FROM (
      SELECT *,
        CASE WHEN octet_length(title) > ${mostBytes}::int THEN 1 ELSE 0 END
        + CASE WHEN octet_length(description) > ${mostBytes}::int THEN 2 ELSE 0 END
        + CASE WHEN pg_column_size(attributes) > ${mostBytes}::int THEN 4
            WHEN pg_column_compression(attributes) IS NULL THEN 0
            WHEN ${count > mostUnpacked}::boolean THEN 4
            WHEN pg_column_size(attributes || '{}') > ${mostBytes}::int THEN 4
            ELSE 0 END AS "leftOut"
      FROM "Item" WHERE ${which} AND NOT deleted OFFSET 0) sized`;
}

/** In the order of `numbers`. A deleted item keeps its row, so each has one. */
export async function readParts<Part extends ItemPart>(
  db: Database,
  part: Part,
  numbers: readonly number[],
): Promise<Item[Part][]> {
  const rows = await db.prisma.$queryRaw<{ number: number; value: Item[Part] }[]>`
    SELECT number, ${Prisma.raw(part)} AS value FROM "Item" WHERE number = ANY(${numbers}::int[])`;
  const values = new Map(rows.map(({ number, value }) => [number, value]));
  return numbers.map((number) => values.get(number) as Item[Part]);
}
