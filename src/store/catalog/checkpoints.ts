// A checkpoint is a large catalog as some server's code holds it in memory, at one version. A process
// starts from it and the log since. It holds nothing of its own, and can be deleted at any time.

import { sum } from "es-toolkit/math";
import { epoch, stampAt } from "../database/change-log.js";
import { lengthsOfRuns } from "../database/chunks.js";
import type { Database } from "../database/database.js";
import { Prisma } from "../generated/client.js";

export interface Checkpoint {
  id: number;
  version: number;
  stamp: string;
  /** The last version at which an item's words changed. */
  rewordedVersion: number;
  /** All but the contents of its arrays, which are its chunks. */
  outline: string;
}

/** A new one is due when this share of the items has changed since the last. */
const dueShare = 0.1;

/** In a SELECT from "Checkpoint" c and "Store": whether the log leads from it to now, and through few enough changes. */
function isWithin(share: number, layout: string): Prisma.Sql {
  return Prisma.sql`c.layout = ${layout} AND c.stamp = ${stampAt(Prisma.sql`c.version`)}
    AND (SELECT coalesce(sum(cardinality("itemNumbers")), 0) FROM "Change" WHERE version > c.version) <= ${share}::float8 * "itemCount"`;
}

/** The latest that is quicker to start from than reading every item, and the epoch in which it was so. */
export async function findCheckpoint(
  db: Database,
  layout: string,
): Promise<(Checkpoint & { epoch: string }) | undefined> {
  const [found] = await db.following.$queryRaw<(Checkpoint & { epoch: string })[]>`
    SELECT c.id, c.version::float8, c.stamp, "rewordedVersion"::float8, outline, ${epoch} AS epoch
    FROM "Checkpoint" c, "Store" WHERE ${isWithin(0.75, layout)} ORDER BY c.id DESC LIMIT 1`;
  return found;
}

/** The size of the latest, or 0 if there is none. */
export async function checkpointBytes(db: Database): Promise<number> {
  const latest = await db.prisma.checkpoint.findFirst({
    select: { id: true },
    where: { version: { not: null } },
    orderBy: { id: "desc" },
  });
  return latest ? sum(await lengthsOfRuns(db, { table: "CheckpointChunk", owner: latest.id })) : 0;
}

/**
 * Gives an ID for a new one, if that is due. The row keeps other processes from starting on one
 * too for ten minutes, and a finished one is kept for at least an hour.
 */
export async function claimCheckpoint(db: Database, layout: string): Promise<number | undefined> {
  const isDue = Prisma.sql`"itemCount" > ${db.limits.itemsWithoutCheckpoint} AND NOT EXISTS (
    SELECT FROM "Checkpoint" c WHERE c."createdAt" > now() - interval '10 minutes'
      OR (c.layout = ${layout} AND c.version IS NOT NULL AND c."createdAt" > now() - interval '1 hour')
      OR (${isWithin(dueShare, layout)}))`;
  // Asked first, since even an INSERT of nothing fails where the database refuses writes.
  if ((await db.prisma.$queryRaw<unknown[]>`SELECT 1 FROM "Store" WHERE ${isDue}`).length === 0)
    return undefined;
  const [claimed] = await db.prisma.$queryRaw<{ id: number }[]>`
    WITH abandoned AS (DELETE FROM "Checkpoint" WHERE version IS NULL AND "createdAt" < now() - interval '1 hour')
    INSERT INTO "Checkpoint" (layout) SELECT ${layout} FROM "Store" WHERE ${isDue} RETURNING id`;
  return claimed?.id;
}

/** Once its chunks are stored. It takes the place of all earlier ones. */
export async function completeCheckpoint(
  db: Database,
  { id, ...facts }: Checkpoint,
): Promise<void> {
  await db.prisma.checkpoint.updateMany({ where: { id }, data: facts });
  await db.prisma.checkpoint.deleteMany({ where: { id: { lt: id } } });
}
