// Erases a user for good.

import type { Database, Transaction } from "../database/database.js";
import { deleteCountsCheckpoints } from "../events/checkpoints.js";
import { lockEvents, logChange } from "../events/log.js";
import { Prisma } from "../generated/client.js";
import type { Problem } from "../inputs.js";
import { eraseFromLedger } from "../ledger/ledger.js";
import { isStorable, notFound } from "../validation.js";
import { erasureTimeOf, hashOfErased, hashOfUser } from "./identity.js";

/** The erasure is noted even for an unknown user, whose data may still come from a token or a file. */
export async function deleteUser(db: Database, id: string): Promise<Problem | undefined> {
  const unknown = notFound(["id"], `There is no user "${id}".`);
  if (!isStorable(id)) return unknown;
  return db.prisma.$transaction(async (tx) => {
    const [{ erasures }] = await tx.$queryRaw<{ erasures: number }[]>`
      UPDATE "Store" SET erasures = erasures + 1 RETURNING erasures`;
    await lockEvents(tx);
    const merge = await tx.mergedUser.findFirst({ where: { guestId: id, forwards: true } });
    const ids = await withGuests(tx, id);
    await tx.$executeRaw`
      INSERT INTO "Erasure" ("userHash", number, "erasedAt")
      SELECT ${hashOfUser(Prisma.sql`id`)}, ${erasures}, ${new Date(db.clock())} FROM unnest(${ids}::text[]) id
      ON CONFLICT ("userHash") DO UPDATE SET number = excluded.number, "erasedAt" = excluded."erasedAt"`;
    // A merged guest's pages are the account's, as their events are.
    if (merge)
      await tx.placementRequest.updateMany({
        where: { userId: id },
        data: { userId: merge.userId },
      });
    await deleteEvents(tx, ids);
    await eraseFromLedger(tx, ids);
    await tx.$executeRaw`
      DELETE FROM "MergedUser" WHERE "userId" = ANY(${ids}::text[]) OR "guestId" = ANY(${ids}::text[])`;
    const count = await tx.$executeRaw`DELETE FROM "User" WHERE id = ANY(${ids}::text[])`;
    // The account is not erased unasked: a shop may be clearing out old guests.
    if (merge)
      return notFound(
        ["id"],
        `The user "${id}" was merged into "${merge.userId}", who has their events. To erase those, delete that user.`,
      );
    return count > 0 ? undefined : unknown;
  });
}

/** Hashes of the events' and orders' IDs are kept, to refuse a second delivery that carries no time. */
async function deleteEvents(tx: Transaction, userIds: string[]): Promise<void> {
  const [{ numbers }] = await tx.$queryRaw<{ numbers: string }[]>`
    WITH gone AS (DELETE FROM "Event" WHERE "userId" = ANY(${userIds}::text[]) RETURNING number, id, "orderId", "byToken"),
    noted AS (
      INSERT INTO "ErasedEvent" (hash)
      SELECT ${hashOfErased("event", Prisma.sql`gone.id`)} FROM gone WHERE id IS NOT NULL
      UNION ALL SELECT CASE WHEN "byToken" THEN ${hashOfErased("token_order", Prisma.sql`orders.id`)}
        ELSE ${hashOfErased("order", Prisma.sql`orders.id`)} END
      FROM (SELECT DISTINCT "orderId" AS id, "byToken" FROM gone WHERE "orderId" IS NOT NULL) orders
      ON CONFLICT DO NOTHING)
    SELECT to_json(ARRAY(SELECT number FROM gone))::text AS numbers`;
  await logChange(tx, JSON.parse(numbers));
  // Even if there were no events: one may hold those that a merge has since given to another user.
  await deleteCountsCheckpoints(tx);
}

/** The user, and all guests whose history went to them. */
export async function withGuests(tx: Transaction, id: string): Promise<string[]> {
  const rows = await tx.$queryRaw<{ id: string }[]>`
    WITH RECURSIVE ids AS (
      SELECT ${id}::text AS id UNION SELECT "guestId" FROM ids JOIN "MergedUser" ON "userId" = ids.id)
    SELECT id FROM ids`;
  return rows.map((row) => row.id);
}

/** The time of the last erasure, for each of these users who has ever been erased. */
export async function erasureTimes(db: Database, ids: string[]): Promise<Map<string, Date>> {
  const rows = await db.prisma.$queryRaw<{ id: string; erasedAt: Date }[]>`
    SELECT * FROM (
      SELECT id, ${erasureTimeOf(Prisma.sql`given.id`)} AS "erasedAt" FROM unnest(${ids}::text[]) AS given(id)) found
    WHERE "erasedAt" IS NOT NULL`;
  return new Map(rows.map(({ id, erasedAt }) => [id, erasedAt]));
}

/** Those of `ids` who were erased, and have not come back since. */
export async function erasedAmong(db: Database, ids: string[]): Promise<Set<string>> {
  const rows = await db.prisma.$queryRaw<{ id: string }[]>`
    SELECT id FROM unnest(${ids}::text[]) AS given(id)
    WHERE ${erasureTimeOf(Prisma.sql`given.id`)} IS NOT NULL AND (SELECT true FROM "User" WHERE id = given.id) IS NULL`;
  return new Set(rows.map(({ id }) => id));
}
