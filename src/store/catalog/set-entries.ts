// A set's include and exclude lists, one row per ID, so that an edit costs what it changed.

import type { CatalogWrite } from "../database/commit.js";
import type { Database, Transaction } from "../database/database.js";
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

/** A set as it was at a catalog version. With no version, it is the set as it is now. */
type SetAtVersion = { setId: string; catalogVersion?: bigint };

/** True for the entries that the set `s`, a row of `tableOf`, had at its version. */
const isEntryOfSet = Prisma.sql`
  "setId" = s.id AND "addedIn" <= s.at AND ("removedIn" IS NULL OR "removedIn" > s.at)`;

/** True if the list changed. */
export async function editEntries(
  { tx, version }: CatalogWrite,
  setId: string,
  { included, add, remove }: ListEdit,
): Promise<boolean> {
  const onlyNamed =
    remove === "others"
      ? Prisma.empty
      : Prisma.sql`AND "itemId" = ANY(${[...add, ...remove]}::text[])`;
  const current = await tx.$queryRaw<{ number: bigint; itemId: string }[]>`
    SELECT number, "itemId" FROM "SetEntry"
    WHERE "setId" = ${setId} AND included = ${included} AND "removedIn" IS NULL ${onlyNamed}`;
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

/** The lists of each set, in the order given. */
export function readLists(tx: Transaction, sets: readonly SetAtVersion[]): Promise<SetLists[]> {
  const list = (included: boolean): Prisma.Sql => Prisma.sql`to_json(ARRAY(
    SELECT "itemId" FROM "SetEntry" WHERE ${isEntryOfSet} AND included = ${included} ORDER BY number))`;
  return tx.$queryRaw<SetLists[]>`
    SELECT ${list(true)} AS included, ${list(false)} AS excluded FROM ${tableOf(sets)} ORDER BY position`;
}

/** How many bytes the lists of these sets would take in an answer, found without reading them. */
export function measureLists(db: Database, sets: readonly SetAtVersion[]): Promise<number> {
  return measure(db, Prisma.sql`${tableOf(sets)} JOIN "SetEntry" ON ${isEntryOfSet}`);
}

/** The same for all sets, as they are now. */
export function measureAllLists(db: Database): Promise<number> {
  return measure(db, Prisma.sql`"SetEntry" WHERE "removedIn" IS NULL`);
}

async function measure(db: Database, entries: Prisma.Sql): Promise<number> {
  const [{ size }] = await db.prisma.$queryRaw<{ size: number }[]>`
    SELECT coalesce(sum(octet_length("itemId") + 3), 0)::float8 AS size FROM ${entries}`;
  return size;
}

function tableOf(sets: readonly SetAtVersion[]): Prisma.Sql {
  const ids = sets.map(({ setId }) => setId);
  const versions = sets.map(({ catalogVersion }) =>
    String(catalogVersion ?? Number.MAX_SAFE_INTEGER),
  );
  return Prisma.sql`unnest(${ids}::text[], ${versions}::bigint[]) WITH ORDINALITY AS s(id, at, position)`;
}
