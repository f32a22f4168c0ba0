// Erases a user for good, and joins a guest's history to an account.

import type { Database, Transaction } from "./database.js";
import { Prisma } from "./generated/client.js";
import type { Problem } from "./inputs.js";
import { checkId, invalid, isStorable } from "./validation.js";

/** Salted, so that a list of IDs alone does not tell who was erased. */
export function hashOfUser(id: Prisma.Sql): Prisma.Sql {
  return Prisma.sql`encode(sha256(convert_to((SELECT "signingSecret" FROM "Store") || ${id}, 'UTF8')), 'base64')`;
}

/** Null unless the user with this ID was erased. With no erasure at all, no hash is computed. */
export function erasureTimeOf(id: Prisma.Sql): Prisma.Sql {
  return Prisma.sql`CASE WHEN EXISTS (SELECT FROM "Erasure") THEN
    (SELECT "erasedAt" FROM "Erasure" WHERE "userHash" = ${hashOfUser(id)}) END`;
}

/** False if there was no such user. The erasure is noted all the same, since tokens or files may have them. */
export async function deleteUser(db: Database, id: string): Promise<boolean> {
  if (!isStorable(id)) return false;
  return db.prisma.$transaction(async (tx) => {
    const [{ erasures }] = await tx.$queryRaw<{ erasures: number }[]>`
      UPDATE "Store" SET erasures = erasures + 1 RETURNING erasures`;
    const ids = await withGuests(tx, id);
    await tx.$executeRaw`
      INSERT INTO "Erasure" ("userHash", number, "erasedAt")
      SELECT ${hashOfUser(Prisma.sql`id`)}, ${erasures}, ${new Date(db.clock())} FROM unnest(${ids}::text[]) id
      ON CONFLICT ("userHash") DO UPDATE SET number = excluded.number, "erasedAt" = excluded."erasedAt"`;
    await tx.$executeRaw`
      WITH requests AS (DELETE FROM "PlacementRequest" WHERE "userId" = ANY(${ids}::text[]) RETURNING id)
      DELETE FROM "Response" WHERE "requestId" = ANY(ARRAY(SELECT id FROM requests))`;
    await tx.mergedUser.deleteMany({ where: { OR: [{ userId: { in: ids } }, { guestId: id }] } });
    return (await tx.user.deleteMany({ where: { id: { in: ids } } })).count > 0;
  });
}

async function withGuests(tx: Transaction, id: string): Promise<string[]> {
  const rows = await tx.$queryRaw<{ id: string }[]>`
    WITH RECURSIVE ids AS (
      SELECT ${id}::text AS id UNION SELECT "guestId" FROM ids JOIN "MergedUser" ON "userId" = ids.id)
    SELECT id FROM ids`;
  return rows.map((row) => row.id);
}

/** Those of `ids` who were erased, and have not come back since. */
export async function erasedAmong(db: Database, ids: string[]): Promise<Set<string>> {
  const rows = await db.prisma.$queryRaw<{ id: string }[]>`
    SELECT id FROM unnest(${ids}::text[]) AS given(id)
    WHERE ${erasureTimeOf(Prisma.sql`given.id`)} IS NOT NULL AND (SELECT true FROM "User" WHERE id = given.id) IS NULL`;
  return new Set(rows.map(({ id }) => id));
}

/** `count` is the events that moved. Where both have an attribute, the account's stays. */
export async function mergeUsers(
  db: Database,
  from: string,
  into: string,
): Promise<{ count: number; problems: Problem[] }> {
  const problem =
    checkId(["from"], from, db.limits) ??
    checkId(["into"], into, db.limits) ??
    (from === into ? invalid(["into"], "A user cannot be merged into themselves.") : undefined);
  if (problem) return { count: 0, problems: [problem] };
  return db.prisma.$transaction(async (tx) => {
    // Both are made and locked in the order of their IDs, so an event for the guest waits, and none is lost.
    await tx.$executeRaw`
      INSERT INTO "User" (id) SELECT id FROM unnest(${[from, into]}::text[]) id ORDER BY id ON CONFLICT DO NOTHING`;
    await tx.$executeRaw`SELECT FROM "User" WHERE id IN (${from}, ${into}) ORDER BY id FOR UPDATE`;
    const { count } = await tx.event.updateMany({
      where: { userId: from },
      data: { userId: into },
    });
    await tx.$executeRaw`
      WITH guest AS (DELETE FROM "User" WHERE id = ${from} RETURNING attributes)
      UPDATE "User" SET attributes = guest.attributes || "User".attributes FROM guest WHERE id = ${into}`;
    await tx.mergedUser.createMany({ data: { guestId: from, userId: into }, skipDuplicates: true });
    return { count, problems: [] };
  });
}
