// Joins a guest's history to an account. From then on the guest's ID stands for that account.

import type { Database, Transaction } from "../database/database.js";
import { lockEvents, logChange } from "../events/log.js";
import {
  type Backlog,
  foldPending,
  restartSummaries,
  takeOverHistory,
} from "../events/stored-summaries.js";
import { Prisma } from "../generated/client.js";
import type { Problem } from "../inputs.js";
import { queueing, queueingMerges } from "../ledger/unbooked.js";
import { checkId, invalid } from "../validation.js";
import { accountOf, accountsOf, createMissingUsers } from "./identity.js";

interface Merge {
  /** How many events moved to the account. */
  count: number;
  problems: Problem[];
}

/** Where both have an attribute, the account's stays. */
export async function mergeUsers(db: Database, from: string, into: string): Promise<Merge> {
  const problem =
    checkId(["from"], from, db.limits) ??
    checkId(["into"], into, db.limits) ??
    (from === into ? invalid(["into"], "A user cannot be merged into themselves.") : undefined);
  if (problem) return { count: 0, problems: [problem] };
  let due: Backlog[] = [];
  const merge = await db.prisma.$transaction(async (tx): Promise<Merge> => {
    await lockEvents(tx);
    const [guest, account] = await accountsOf(tx, [from, into]);
    if (guest === account) return { count: 0, problems: [] };
    if (guest !== from) {
      const message = `The guest "${from}" has already been merged into another user. Give a browser a new guest ID when its user signs out.`;
      return { count: 0, problems: [{ code: "CONFLICT", path: ["from"], message }] };
    }
    await createMissingUsers(tx, [guest, account]);
    await tx.$executeRaw(
      queueingMerges(
        Prisma.sql`(SELECT ${guest}::text AS "from", ${account}::text AS "into") merge`,
      ),
    );
    const { moved, dropped } = await moveEvents(tx, guest, account);
    due = await takeOverHistory(db, tx, { guest, account, numbers: moved });
    if (dropped.length > 0) due = await restartSummaries(tx, [account]);
    await tx.$executeRaw`
      WITH guest AS (DELETE FROM "User" WHERE id = ${guest} RETURNING attributes)
      UPDATE "User" SET attributes = guest.attributes || "User".attributes FROM guest WHERE id = ${account}`;
    await forward(tx, guest, account);
    await logChange(tx, [...moved, ...dropped]);
    return { count: moved.length, problems: [] };
  });
  await foldPending(db, due);
  return merge;
}

/** For an import, in which most IDs have no history to move. One that is another account's stays so. */
export async function mergeMany(
  db: Database,
  all: { from: string; into: string }[],
): Promise<void> {
  const given = all.filter(({ from, into }) => from !== into && !checkId([], from, db.limits));
  if (given.length === 0) return;
  const known = await db.prisma.$transaction(async (tx) => {
    await lockEvents(tx);
    return tx.$queryRaw<typeof all>`
      WITH given AS (
        SELECT DISTINCT ON ("from") "from", ${accountOf(Prisma.sql`pair."into"`)} AS "into",
          (SELECT true FROM "User" WHERE id = pair."from") AS "isStored"
        FROM json_to_recordset(${JSON.stringify(given)}::json) AS pair("from" text, "into" text)
        WHERE ${accountOf(Prisma.sql`pair."from"`)} = pair."from"),
      forwarded AS (
        INSERT INTO "MergedUser" ("guestId", "userId", forwards)
        SELECT "from", "into", true FROM given WHERE "isStored" IS NULL
        ON CONFLICT ("userId", "guestId") DO UPDATE SET forwards = true),
      queued AS (${queueingMerges(Prisma.sql`given WHERE "isStored" IS NULL`)})
      SELECT "from", "into" FROM given WHERE "isStored"`;
  });
  for (const { from, into } of known) await mergeUsers(db, from, into);
}

/** An order line that both have, as from a browser and from the shop's file, is kept once. */
async function moveEvents(
  tx: Transaction,
  guest: string,
  account: string,
): Promise<{ moved: bigint[]; dropped: bigint[] }> {
  const dropped = await tx.$queryRaw<{ number: bigint }[]>`
    WITH dropped AS (DELETE FROM "Event" WHERE number = ANY(ARRAY(
      SELECT (
        SELECT CASE WHEN own."byToken" AND NOT line."byToken" THEN own.number ELSE line.number END FROM "Event" own
        WHERE (own."orderId", own."itemId", own.type, own."userId") = (line."orderId", line."itemId", line.type, ${account}))
      FROM "Event" line WHERE "userId" = ${guest} AND "orderId" IS NOT NULL))
      RETURNING *),
    queued AS (${queueing(Prisma.sql`dropped`)})
    SELECT number FROM dropped`;
  const moved = await tx.$queryRaw<{ number: bigint }[]>`
    UPDATE "Event" SET "userId" = ${account} WHERE "userId" = ${guest} RETURNING number`;
  return { moved: moved.map(({ number }) => number), dropped: dropped.map(({ number }) => number) };
}

/** Points the guest, and any guests merged into them earlier, straight at the account: one lookup finds it. */
async function forward(tx: Transaction, guest: string, account: string): Promise<void> {
  await tx.$executeRaw`
    WITH earlier AS (DELETE FROM "MergedUser" WHERE "userId" = ${guest} AND forwards RETURNING "guestId")
    INSERT INTO "MergedUser" ("guestId", "userId", forwards)
    SELECT "guestId", ${account}, true FROM (SELECT "guestId" FROM earlier UNION SELECT ${guest}) guests
    ON CONFLICT ("userId", "guestId") DO UPDATE SET forwards = true`;
}
