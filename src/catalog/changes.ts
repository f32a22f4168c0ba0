// What a process reads to bring its copy of the catalog up to date. Each read is one snapshot.

import type { Database, Transaction } from "./database.js";
import { type Item, scanItems } from "./items.js";

export interface SetChange {
  id: string;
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
  items: Item[];
  sets: SetChange[];
  deletedSetIds: string[];
}

interface Head {
  catalogVersion: bigint;
  activeModelId: string | null;
  setIds: string[];
}

const snapshot = { isolationLevel: "RepeatableRead" } as const;

/** The whole catalog. Items go to `takeItems` a page at a time, and are not kept. */
export function readCatalog(
  db: Database,
  takeItems: (page: Item[]) => void,
): Promise<CatalogChanges> {
  return db.prisma.$transaction(async (tx) => {
    const [head] = await tx.$queryRaw<Head[]>`
      SELECT "catalogVersion", "activeModelId", ARRAY(SELECT id FROM "ConstraintSet") AS "setIds"
      FROM "Store"`;
    for await (const page of scanItems(tx)) takeItems(page);
    return withSets(tx, head, 0, []);
  }, snapshot);
}

export function readChanges(db: Database, since: number): Promise<CatalogChanges> {
  return db.prisma.$transaction(async (tx) => {
    const [head] = await tx.$queryRaw<(Head & { itemNumbers: number[] })[]>`
      SELECT "catalogVersion", "activeModelId",
        ARRAY(SELECT DISTINCT unnest("setIds") FROM "Change" WHERE version > ${since}) AS "setIds",
        ARRAY(SELECT DISTINCT unnest("itemNumbers") FROM "Change" WHERE version > ${since}) AS "itemNumbers"
      FROM "Store"`;
    const items =
      head.itemNumbers.length === 0
        ? []
        : await tx.$queryRaw<Item[]>`
            SELECT * FROM "Item" WHERE number = ANY(${head.itemNumbers}::int[]) ORDER BY number`;
    return withSets(tx, head, since, items);
  }, snapshot);
}

async function withSets(
  tx: Transaction,
  { catalogVersion, activeModelId, setIds }: Head,
  since: number,
  items: Item[],
): Promise<CatalogChanges> {
  const sets =
    setIds.length === 0
      ? []
      : await tx.$queryRaw<SetChange[]>`
          SELECT id, enforced, "createdIn" > ${since} AS "isNew", (
            SELECT coalesce(json_agg(json_build_object(
              'itemId', "itemId", 'included', included, 'removed', "removedIn" IS NOT NULL
            ) ORDER BY number), '[]')
            FROM "SetEntry" WHERE "setId" = s.id AND (
              ("addedIn" > ${since} AND "removedIn" IS NULL)
              OR ("removedIn" > ${since} AND "addedIn" <= ${since}))) AS entries
          FROM "ConstraintSet" s WHERE id = ANY(${setIds}::text[])`;
  const remaining = new Set(sets.map(({ id }) => id));
  const deletedSetIds = setIds.filter((id) => !remaining.has(id));
  return { version: Number(catalogVersion), activeModelId, items, sets, deletedSetIds };
}
