// A set's include and exclude lists, one row per ID, so that an edit costs what it changed.

import type { CatalogWrite } from "../database/commit.js";
import type { Transaction } from "../database/database.js";
import { Prisma } from "../generated/client.js";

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

/** The lists of each set as they are now, or as they were at a catalog version. */
export async function readLists(
  tx: Transaction,
  sets: readonly { setId: string; catalogVersion?: bigint }[],
): Promise<SetLists[]> {
  const list = (included: boolean): Prisma.Sql => Prisma.sql`to_json(ARRAY(
    SELECT "itemId" FROM "SetEntry" WHERE "setId" = s.id AND included = ${included}
      AND "addedIn" <= s.at AND ("removedIn" IS NULL OR "removedIn" > s.at) ORDER BY number))`;
  const ids = sets.map(({ setId }) => setId);
  const versions = sets.map(({ catalogVersion }) =>
    String(catalogVersion ?? Number.MAX_SAFE_INTEGER),
  );
  return tx.$queryRaw<SetLists[]>`
    SELECT ${list(true)} AS included, ${list(false)} AS excluded
    FROM unnest(${ids}::text[], ${versions}::bigint[]) WITH ORDINALITY AS s(id, at, position)
    ORDER BY position`;
}
