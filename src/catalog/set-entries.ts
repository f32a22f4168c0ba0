// A set's include and exclude lists, one row per ID, so that an edit costs what it changed.

import type { CatalogWrite } from "./change-log.js";
import type { Database } from "./database.js";

export interface ListEdit {
  /** Which of the two lists. */
  included: boolean;
  add: readonly string[];
  /** An ID that is also in `add` stays. */
  remove: readonly string[] | "others";
}

export interface SetLists {
  included: string[];
  excluded: string[];
}

/** True if the list changed. */
export async function editEntries(
  { tx, version }: CatalogWrite,
  setId: string,
  { included, add, remove }: ListEdit,
): Promise<boolean> {
  type Entry = { number: bigint; itemId: string };
  const current = await (remove === "others"
    ? tx.$queryRaw<Entry[]>`
        SELECT number, "itemId" FROM "SetEntry"
        WHERE "setId" = ${setId} AND included = ${included} AND "removedIn" IS NULL`
    : tx.$queryRaw<Entry[]>`
        SELECT number, "itemId" FROM "SetEntry"
        WHERE "setId" = ${setId} AND included = ${included} AND "removedIn" IS NULL
          AND "itemId" = ANY(${[...add, ...remove]}::text[])`);
  const missing = new Set(add);
  const removed = current.filter(({ itemId }) => !missing.delete(itemId));
  if (removed.length > 0) {
    await tx.$executeRaw`
      UPDATE "SetEntry" SET "removedIn" = ${version}
      WHERE number = ANY(${removed.map(({ number }) => String(number))}::bigint[])`;
  }
  if (missing.size > 0) {
    await tx.$executeRaw`
      INSERT INTO "SetEntry" ("setId", "itemId", included, "addedIn")
      SELECT ${setId}, unnest(${[...missing]}::text[]), ${included}, ${version}`;
  }
  return removed.length + missing.size > 0;
}

export async function readLists(db: Database, setIds: readonly string[]): Promise<SetLists[]> {
  const rows = await db.prisma.$queryRaw<{ setId: string; included: boolean; ids: string[] }[]>`
    SELECT "setId", included, json_agg("itemId" ORDER BY number) AS ids FROM "SetEntry"
    WHERE "setId" = ANY(${setIds}::text[]) AND "removedIn" IS NULL GROUP BY 1, 2`;
  const list = (setId: string, included: boolean): string[] =>
    rows.find((row) => row.setId === setId && row.included === included)?.ids ?? [];
  return setIds.map((setId) => ({ included: list(setId, true), excluded: list(setId, false) }));
}
