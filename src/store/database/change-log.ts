// The change log as a whole: its latest version, and its length. commit.ts appends to it.

import { UnavailableError } from "../../errors.js";
import { Prisma } from "../generated/client.js";
import type { Database } from "./database.js";

/** In a SELECT from "Store": the stamp of that version. Null if the log does not go back so far. */
export function stampAt(version: number | Prisma.Sql): Prisma.Sql {
  return Prisma.sql`CASE WHEN "catalogVersion" = ${version}::bigint THEN "Store".stamp
    ELSE (SELECT follows FROM "Change" WHERE "Change".version = ${version}::bigint + 1) END`;
}

/**
 * Changes whenever the database may have lost writes: with another server or a restart, another
 * database, or tables that were restored.
 */
export const epoch = Prisma.sql`concat_ws(' ', pg_postmaster_start_time(), pg_relation_filepath('"Event"'))`;

export async function readEpoch(db: Database): Promise<string> {
  return (await db.prisma.$queryRaw<{ epoch: string }[]>`SELECT ${epoch} AS epoch`)[0].epoch;
}

/** Gives a check, which fails if the database may since have lost a write that it has now. */
export async function watchForLoss(db: Database): Promise<() => Promise<void>> {
  const [then] = await db.prisma.$queryRaw<{ version: number; stamp: string; epoch: string }[]>`
    SELECT "catalogVersion"::float8 AS version, stamp, ${epoch} AS epoch FROM "Store"`;
  return async () => {
    const [{ isKept }] = await db.prisma.$queryRaw<{ isKept: boolean | null }[]>`
      SELECT ${epoch} = ${then.epoch} OR ${stampAt(then.version)} = ${then.stamp} AS "isKept" FROM "Store"`;
    if (isKept) return;
    throw new UnavailableError(
      "The database has gone back to an earlier state meanwhile, as after a restore or a failover. Try again.",
    );
  };
}

export async function headVersion(db: Database): Promise<number> {
  const [{ catalogVersion }] = await db.prisma.$queryRaw<{ catalogVersion: bigint }[]>`
    SELECT "catalogVersion" FROM "Store"`;
  return Number(catalogVersion);
}

/** The log is kept this many times longer, if a checkpoint needs it. */
const checkpointReach = 100;

/** Deletes oldest first, so a reader that finds the next version it needs has all later ones too. */
export async function trimChangeLog(db: Database): Promise<void> {
  const length = db.limits.changeLogLength;
  await db.prisma.$executeRaw`
    DELETE FROM "Change" WHERE version <= least(
      (SELECT "catalogVersion" FROM "Store") - ${length},
      (SELECT max(version) FROM "Checkpoint", "Store" WHERE version >= "catalogVersion" - ${checkpointReach * length}),
      (SELECT min(version) FROM "Change") + 5000)`;
}
