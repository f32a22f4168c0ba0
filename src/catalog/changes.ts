// What a process reads to bring its copy of the catalog up to date. Each read is one snapshot.

import type { HeldType } from "./attributes.js";
import type { Database, Transaction } from "./database.js";
import { Prisma } from "./generated/client.js";
import type { Attributes } from "./inputs.js";

export interface LiveItem {
  number: number;
  id: string;
  title: string | null;
  description: string | null;
  parentNumber: number | null;
  parentId: string | null;
  attributes: Attributes;
  deleted: boolean;
  blocked: boolean;
  contentVersion: number;
  createdAt: string;
}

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
}

export const liveItems = Prisma.sql`
  SELECT i.*, EXISTS (SELECT FROM "Block" WHERE "itemId" = i.id) AS blocked,
    (SELECT id FROM "Item" WHERE number = i."parentNumber") AS "parentId"
  FROM "Item" i`;

/** The whole catalog. Items go to `takeItems` a page at a time, and are not kept. */
export function readCatalog(
  db: Database,
  takeItems: (page: LiveItem[]) => void,
): Promise<CatalogChanges> {
  const read = async (tx: Transaction): Promise<CatalogChanges> => {
    for (let after = -1; ; ) {
      const [{ page }] = await tx.$queryRaw<{ page: LiveItem[] | null }[]>`
        SELECT json_agg(p) AS page
        FROM (${liveItems} WHERE number > ${after} ORDER BY number LIMIT 2000) p`;
      if (!page) break;
      takeItems(page);
      after = page[page.length - 1].number;
    }
    return readSince(
      tx,
      0,
      Prisma.sql`SELECT id FROM "ConstraintSet"`,
      Prisma.sql`SELECT 0 LIMIT 0`,
    );
  };
  return db.prisma.$transaction(read, { isolationLevel: "RepeatableRead" });
}

export function readChanges(db: Database, since: number): Promise<CatalogChanges> {
  return readSince(
    db.prisma,
    since,
    Prisma.sql`SELECT DISTINCT unnest("setIds") AS id FROM "Change" WHERE version > ${since}`,
    Prisma.sql`SELECT DISTINCT unnest("itemNumbers") FROM "Change" WHERE version > ${since}`,
  );
}

async function readSince(
  tx: Transaction,
  since: number,
  setIds: Prisma.Sql,
  itemNumbers: Prisma.Sql,
): Promise<CatalogChanges> {
  const [{ changes }] = await tx.$queryRaw<{ changes: CatalogChanges }[]>`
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
          FROM "ConstraintSet" s WHERE id = ANY(ARRAY(SELECT id FROM named))) s) AS sets
      FROM "Store") changes`;
  return changes;
}
