// A checkpoint of the counts is the latest events, and what they add up to, as some server holds them
// in memory. A process starts from it and the log since. It can be deleted at any time.

import { epoch } from "../database/change-log.js";
import type { Database, Transaction } from "../database/database.js";
import { Prisma } from "../generated/client.js";
import { type EventsHead, holdOffRewrites } from "./log.js";

export interface CountsCheckpoint extends EventsHead {
  id: number;
  /** All but the contents of its arrays, which are its chunks. */
  outline: string;
}

/** A new one is due when this share of the events that a server holds has come since the last. */
const dueShare = 0.1;
/** Or after this many merges and corrections, long before their log has forgotten the first. */
const dueChanges = 100;

/** With the file of the events' table, which is another once that table has been emptied or restored. */
function storedLayout(layout: string): Prisma.Sql {
  return Prisma.sql`concat_ws(' ', ${layout}::text, pg_relation_filepath('"Event"'))`;
}

/** In a SELECT from "CountsCheckpoint": whether the log leads from it to now. */
function isUsable(layout: string): Prisma.Sql {
  return Prisma.sql`layout = ${storedLayout(layout)}
    AND "lastEventNumber" <= (SELECT max(number) FROM "Event")
    AND "lastEventChange" <= (SELECT coalesce(max(version), 0) FROM "EventChange")`;
}

/**
 * It was stored after all the events that it holds, so a database that has it has not lost any of
 * them. Its numbers are therefore good in the present epoch.
 */
export async function findCountsCheckpoint(
  db: Database,
  layout: string,
): Promise<CountsCheckpoint | undefined> {
  const [found] = await db.following.$queryRaw<CountsCheckpoint[]>`
    SELECT id, outline, "lastEventNumber"::float8, "lastEventChange"::float8, ${epoch} AS epoch
    FROM "CountsCheckpoint" WHERE ${isUsable(layout)} ORDER BY id DESC LIMIT 1`;
  return found;
}

/** Gives an ID for a new one, if that is due. The row keeps other processes from starting on one for four minutes. */
export async function claimCountsCheckpoint(
  db: Database,
  layout: string,
  heldEvents: number,
): Promise<number | undefined> {
  const isDue = Prisma.sql`NOT EXISTS (
    SELECT FROM "CountsCheckpoint" WHERE "createdAt" > now() - interval '4 minutes' OR (${isUsable(layout)}
      AND "lastEventNumber" > (SELECT max(number) FROM "Event") - ${Math.ceil(dueShare * heldEvents)}::bigint
      AND "lastEventChange" > (SELECT coalesce(max(version), 0) FROM "EventChange") - ${dueChanges}::bigint))`;
  // Asked first, since even an INSERT of nothing fails where the database refuses writes.
  if ((await db.prisma.$queryRaw<unknown[]>`SELECT 1 WHERE ${isDue}`).length === 0)
    return undefined;
  return db.prisma.$transaction(async (tx) => {
    // So an erasure either has ended before the counts are next brought up to date, or sees this row.
    await holdOffRewrites(tx);
    const [claimed] = await tx.$queryRaw<{ id: number }[]>`
      INSERT INTO "CountsCheckpoint" (layout) SELECT ${storedLayout(layout)} WHERE ${isDue} RETURNING id`;
    return claimed?.id;
  });
}

/** Once its chunks are stored. It takes the place of all earlier ones, unless the database may have lost its events. */
export async function completeCountsCheckpoint(
  db: Database,
  checkpoint: CountsCheckpoint,
): Promise<void> {
  const { id, outline, lastEventNumber, lastEventChange } = checkpoint;
  const completed = await db.prisma.$executeRaw`
    UPDATE "CountsCheckpoint"
    SET outline = ${outline}, "lastEventNumber" = ${lastEventNumber}, "lastEventChange" = ${lastEventChange}
    WHERE id = ${id} AND ${epoch} = ${checkpoint.epoch}`;
  if (completed > 0) await db.prisma.countsCheckpoint.deleteMany({ where: { id: { lt: id } } });
}

/** For a write that deletes events for good, under `lockEvents`. Those that are being made go too. */
export async function deleteCountsCheckpoints(tx: Transaction): Promise<void> {
  await tx.countsCheckpoint.deleteMany();
}
