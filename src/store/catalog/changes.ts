// What a process reads to bring its copy of the catalog up to date.

import { setImmediate } from "node:timers/promises";
import { type StoredConfig, storedConfig } from "../config/config.js";
import type { Database } from "../database/database.js";
import { Prisma } from "../generated/client.js";
import type { HeldType } from "./attributes.js";
import type { LiveItem } from "./item-types.js";

export interface SetChange {
  id: string;
  rule: string | null;
  uses: string[];
  enforced: boolean;
  /** True if it was made since, so that an earlier set with this ID is to be forgotten. */
  isNew: boolean;
  /** Entries added or removed since, oldest first. */
  entries: { itemId: string; included: boolean; removed: boolean }[];
}

export interface CatalogChanges {
  version: number;
  activeModelId: string | null;
  /** As they are at `version`, deleted ones too. */
  items: LiveItem[];
  heldTypes: HeldType[];
  sets: SetChange[];
  deletedSetIds: string[];
  /** All of it, if any of it changed. */
  config?: StoredConfig | null;
}

export const liveItems = Prisma.sql`
  SELECT i.*, EXISTS (SELECT FROM "Block" WHERE "itemId" = i.id) AS blocked
  FROM "Item" i`;

const pageLength = 1000;

/**
 * The whole catalog. Items go to `takeItems` a page at a time, and are not kept. Those that change
 * meanwhile come again in the result, which makes one moment of it all with no long transaction.
 */
export async function readCatalog(
  db: Database,
  takeItems: (page: LiveItem[]) => void,
): Promise<CatalogChanges> {
  for (;;) {
    const [{ version, itemCount }] = await db.prisma.$queryRaw<
      { version: number; itemCount: number }[]
    >`
      SELECT "catalogVersion"::float8 AS version, "itemCount" FROM "Store"`;
    let page: string | null = null;
    const takePage = async (): Promise<void> => {
      // Lets the next query go out first, so that the database works at the same time.
      await setImmediate();
      if (page) takeItems(JSON.parse(page));
    };
    for (let from = 0; from < itemCount; from += pageLength) {
      // As text, which Prisma passes on without walking through it.
      const next = db.prisma.$queryRaw<{ page: string | null }[]>`
        SELECT json_agg(p)::text AS page FROM (
          ${liveItems} WHERE number >= ${from} AND number < ${from + pageLength} ORDER BY number) p`;
      [[{ page }]] = await Promise.all([next, takePage()]);
    }
    await takePage();
    const changes = await readSince(db, version, 0, Prisma.sql`SELECT id FROM "ConstraintSet"`);
    if (changes) return changes;
  }
}

/** Undefined if the log no longer goes back that far. */
export function readChanges(db: Database, since: number): Promise<CatalogChanges | undefined> {
  const setIds = Prisma.sql`SELECT DISTINCT unnest("setIds") AS id FROM "Change" WHERE version > ${since}`;
  return readSince(db, since, since, setIds);
}

async function readSince(
  db: Database,
  itemsSince: number,
  since: number,
  setIds: Prisma.Sql,
): Promise<CatalogChanges | undefined> {
  const itemNumbers = Prisma.sql`
    SELECT DISTINCT unnest("itemNumbers") FROM "Change" WHERE version > ${itemsSince}`;
  const [row] = await db.prisma.$queryRaw<{ changes: CatalogChanges }[]>`
    WITH named AS (${setIds})
    SELECT to_json(changes) AS changes FROM (
      SELECT "catalogVersion" AS version, "activeModelId",
        ARRAY(SELECT to_json(i) FROM (
          ${liveItems} WHERE number = ANY(ARRAY(${itemNumbers})) ORDER BY number) i) AS items,
        ARRAY(SELECT to_json(t) FROM "HeldType" t WHERE "addedIn" > ${since}) AS "heldTypes",
        ARRAY(SELECT id FROM named WHERE NOT EXISTS (SELECT FROM "ConstraintSet" WHERE id = named.id))
          AS "deletedSetIds",
        ARRAY(SELECT to_json(s) FROM (
          SELECT id, rule, uses, enforced, "createdIn" > ${since} AS "isNew", ARRAY(
            SELECT json_build_object(
              'itemId', "itemId", 'included', included, 'removed', "removedIn" IS NOT NULL)
            FROM "SetEntry" WHERE "setId" = s.id AND (
              ("addedIn" > ${since} AND "removedIn" IS NULL)
              OR ("removedIn" > ${since} AND "addedIn" <= ${since}))
            ORDER BY number) AS entries
          FROM "ConstraintSet" s WHERE id = ANY(ARRAY(SELECT id FROM named))) s) AS sets,
        CASE WHEN ${since === 0} OR EXISTS (SELECT FROM "Change" WHERE version > ${since} AND "touchesConfig")
          THEN (${storedConfig}) END AS config
      FROM "Store" WHERE "catalogVersion" <= ${itemsSince}
        OR EXISTS (SELECT FROM "Change" WHERE version = ${itemsSince + 1})) changes`;
  return row?.changes;
}
