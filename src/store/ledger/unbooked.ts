// The ledger's queue. A write of events only notes whose they are, in its own transaction, and the
// ledger works out later what they earned. Most of this file is SQL that other statements include.

import type { Transaction } from "../database/database.js";
import { Prisma } from "../generated/client.js";

const { sql } = Prisma;

/** Whose events are worked out together: a user's, or those of an order with no user. */
export interface Owner {
  userId: string | null;
  orderId: string | null;
  sinceMs: number;
}

/** Most events have one of these types, and are nothing to the ledger unless they name a page. */
export const plainTypes = ["view", "impression"];
/** True for the event in scope if it may matter to the ledger. */
export const mayEarn = Prisma.raw(
  `("requestId" IS NOT NULL OR type NOT IN ('${plainTypes.join("', '")}'))`,
);

/**
 * `events` has rows of "Event". Those from before the first page are left out, so that importing
 * a shop's past costs the ledger nothing. The margin covers time zones, and a first page that is
 * being logged just now.
 */
export function queueing(events: Prisma.Sql): Prisma.Sql {
  return sql`
    INSERT INTO "Unbooked" ("userId", "orderId", since)
    SELECT "userId", CASE WHEN "userId" IS NULL THEN "orderId" END, min("occurredAt") FROM ${events}
    WHERE ${mayEarn} AND ("requestId" IS NOT NULL
      OR "occurredAt" >= least((SELECT since FROM "Ledger"), now()) - interval '2 days')
    GROUP BY 1, 2`;
}

export async function queueEvents(tx: Transaction, numbers: (bigint | number)[]): Promise<void> {
  if (numbers.length === 0) return;
  await tx.$executeRaw(
    queueing(
      sql`(SELECT * FROM "Event" WHERE number = ANY(${`{${numbers.join()}}`}::text::bigint[])) named`,
    ),
  );
}

/** `merges` has the columns "from" and "into". Run it while the guests still have their events. */
export function queueingMerges(merges: Prisma.Sql): Prisma.Sql {
  return sql`
    INSERT INTO "Unbooked" ("userId", since)
    SELECT * FROM (
      SELECT "into", least(
        (SELECT min("occurredAt") FROM "Event" WHERE "userId" = "from"),
        (SELECT min("firstAt") FROM "Participant" WHERE "userId" = "from"),
        (SELECT min("createdAt") FROM (SELECT * FROM "PlacementRequest" WHERE "userId" = "from" OFFSET 0) pages)) AS since
      FROM ${merges}) accounts
    WHERE since IS NOT NULL`;
}

/** Takes the oldest entries off the queue, up to the number `last`. Each owner stands once. */
export async function takeOwners(
  tx: Transaction,
  most: number,
  last: number,
): Promise<{ owners: Owner[]; isAll: boolean }> {
  const owners = await tx.$queryRaw<(Owner & { entries: number })[]>`
    WITH taken AS (
      DELETE FROM "Unbooked" WHERE number = ANY(ARRAY(
        SELECT number FROM "Unbooked" WHERE number <= ${last}::bigint ORDER BY number LIMIT ${most}))
      RETURNING *)
    SELECT "userId", "orderId", round(1000 * date_part('epoch', min(since))) AS "sinceMs", count(*)::int AS entries
    FROM taken GROUP BY 1, 2`;
  return { owners, isAll: owners.reduce((sum, { entries }) => sum + entries, 0) < most };
}
