// What a process reads to bring its copy of the catalog up to date.

import { setImmediate } from "node:timers/promises";
import { chunk } from "es-toolkit/array";
import { range } from "es-toolkit/math";
import { type StoredConfig, storedConfig } from "../config/config.js";
import { stampAt } from "../database/change-log.js";
import type { Database } from "../database/database.js";
import { Prisma } from "../generated/client.js";
import type { HeldType } from "./attributes.js";
import type { LiveItem } from "./item-types.js";

export interface SetChange {
  id: string;
  rule: string | null;
  uses: string[];
  enforced: boolean;
  /** True if the set was created after the reader's version. An earlier set with its ID is then gone. */
  isNew: boolean;
  /** Entries added or removed after the reader's version, oldest first. */
  entries: { itemId: string; included: boolean; removed: boolean }[];
}

export interface CatalogChanges {
  version: number;
  /** The stamps of the reader's version, as the database knows it, and of this one. */
  follows: string;
  stamp: string;
  activeModelId: string | null;
  /** The changed items as they are at `version`, deleted ones too. */
  items: LiveItem[];
  heldTypes: HeldType[];
  sets: SetChange[];
  deletedSetIds: string[];
  /** The whole configuration, present only if some part of it changed. */
  config?: StoredConfig | null;
}

export const liveItems = Prisma.sql`
  SELECT i.*, EXISTS (SELECT FROM "Block" WHERE "itemId" = i.id) AS blocked
  FROM "Item" i`;

const pageLength = 1000;
/** More are read in pages, since one answer is one string. */
const mostChangedAtOnce = 50_000;

/**
 * Reads the whole catalog, handing its items to `takeItems` a page at a time. Items that change
 * meanwhile come again in the result, so the whole is consistent without a long transaction. A reader
 * that has the items as of `knownVersion` is spared those that have not changed since.
 */
export async function readCatalog(
  db: Database,
  takeItems: (page: LiveItem[]) => void,
  knownVersion?: number,
): Promise<CatalogChanges> {
  for (let itemsSince = knownVersion; ; ) {
    const [{ version, itemCount, changed }] = await db.following.$queryRaw<
      { version: number; itemCount: number; changed: string | null }[]
    >`
      SELECT "catalogVersion"::float8 AS version, "itemCount",
        CASE WHEN ${itemsSince !== undefined} AND ${stampAt(itemsSince ?? 0)} IS NOT NULL
          THEN to_json(ARRAY(${numbersChangedAfter(itemsSince ?? 0)} ORDER BY 1))::text END AS changed
      FROM "Store"`;
    const pages =
      changed === null
        ? range(0, itemCount, pageLength).map(
            (from) => Prisma.sql`number >= ${from} AND number < ${from + pageLength}`,
          )
        : chunk<number>(JSON.parse(changed), pageLength).map(
            (numbers) => Prisma.sql`number = ANY(${numbers}::int[])`,
          );
    let page: string | null = null;
    const takePage = async (): Promise<void> => {
      // Lets the next query go out first, so that the database works at the same time.
      await setImmediate();
      if (page) takeItems(JSON.parse(page));
    };
    for (const which of pages) {
      // The page comes as JSON text, because Prisma would walk through every value of a JSON column.
      const next = db.following.$queryRaw<{ page: string | null }[]>`
        SELECT json_agg(p)::text AS page FROM (${liveItems} WHERE ${which} ORDER BY number) p`;
      [[{ page }]] = await Promise.all([next, takePage()]);
    }
    await takePage();
    const changes = await readSince(db, version, 0, Prisma.sql`SELECT id FROM "ConstraintSet"`);
    if (changes) return changes;
    itemsSince = version;
  }
}

function numbersChangedAfter(version: number): Prisma.Sql {
  return Prisma.sql`SELECT DISTINCT unnest("itemNumbers") FROM "Change" WHERE version > ${version}`;
}

/** What changed after the version `since`. Undefined if that is a great deal, or the log no longer goes back that far. */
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
  const [row] = await db.following.$queryRaw<{ changes: CatalogChanges }[]>`
    WITH named AS (${setIds})
    SELECT to_json(changes) AS changes FROM (
      SELECT "catalogVersion" AS version, stamp, ${stampAt(itemsSince)} AS follows, "activeModelId",
        ARRAY(SELECT to_json(i) FROM (
          ${liveItems} WHERE number = ANY(ARRAY(${numbersChangedAfter(itemsSince)})) ORDER BY number) i) AS items,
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
        OR (EXISTS (SELECT FROM "Change" WHERE version = ${itemsSince + 1})
          AND (SELECT sum(cardinality("itemNumbers")) FROM "Change" WHERE version > ${itemsSince})
            > ${mostChangedAtOnce} IS NOT TRUE)) changes`;
  return row?.changes;
}
