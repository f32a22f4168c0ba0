// What an event means when its ID or its order line is already stored: a repeat, a correction of
// the line, or a different event, which is refused.

import type { Database, Transaction } from "../database/database.js";
import { type Event, Prisma } from "../generated/client.js";
import type { EventInput, Problem } from "../inputs.js";
import { queueEvents, queueing } from "../ledger/unbooked.js";
import { createMissingUsers } from "../users/identity.js";
import { type IncomingEvent, mostAheadMs, withStoredType } from "./incoming.js";
import { type EventBatch, givenRows, hasOtherId, isSameLine } from "./insert.js";
import { lockEvents, logChange } from "./log.js";
import { foldPending, restartSummaries } from "./stored-summaries.js";
import { EventTypes } from "./types.js";

export interface Correction extends Pick<Event, "userId" | "quantity" | "value" | "market"> {
  number: number;
}

export interface Differences {
  /** Each path starts with the event's place in its batch. */
  problems: Problem[];
  corrections: Correction[];
}

interface Match extends Event {
  place: number;
  /** The user that the given event would be stored for. */
  owner: string | null;
  /** True too if the given user is a guest who went to this account before guests were forwarded. */
  isSameUser: boolean;
}

const { sql } = Prisma;

/** With `isRecord`, the batch is from the shop's own books, and its amounts replace the stored ones. */
export async function findDifferences(
  tx: Transaction,
  batch: EventBatch,
  { isRecord }: { isRecord: boolean },
): Promise<Differences> {
  const found: Differences = { problems: [], corrections: [] };
  if (!batch.has.orders && batch.events.every(({ id }) => id == null)) return found;
  const matches = await findUnequalMatches(tx, batch);
  if (matches.length === 0) return found;
  const types = await EventTypes.read(tx);
  for (const match of matches) {
    const given = batch.events[match.place];
    // Format 1 stored types and returns as they were given.
    const stored = match.format === 1 ? withStoredType(match, types) : match;
    const isLine =
      given.orderId != null &&
      given.orderId === stored.orderId &&
      given.itemId === stored.itemId &&
      given.type === stored.type;
    const outcome = isLine ? compareLines(given, stored, isRecord) : compareEvents(given, stored);
    if (outcome && "code" in outcome)
      found.problems.push({ ...outcome, path: [match.place, ...outcome.path] });
    else if (outcome) found.corrections.push(outcome);
  }
  return found;
}

/** For each event, the stored one with its ID or else its order line, unless the two are identical. */
function findUnequalMatches(tx: Transaction, batch: EventBatch): Promise<Match[]> {
  const numberOf = (condition: Prisma.Sql): Prisma.Sql =>
    sql`(SELECT number FROM "Event" stored WHERE ${condition}
      ORDER BY stored."userId" IS NULL DESC, stored."userId" IS DISTINCT FROM given.owner LIMIT 1)`;
  return tx.$queryRaw`
    SELECT stored.*, given.ordinality::int - 1 AS place, given.owner,
      stored."userId" IS NOT DISTINCT FROM given.owner OR EXISTS (
        SELECT FROM "MergedUser" WHERE "guestId" = given."userId" AND "userId" = stored."userId") AS "isSameUser"
    FROM ${givenRows(batch)}, LATERAL (
      SELECT * FROM "Event" WHERE number = coalesce(
        ${numberOf(sql`stored.id = given.id`)}, ${numberOf(hasOtherId)}, ${numberOf(isSameLine)}) LIMIT 1) stored
    WHERE (stored."userId", stored."itemId", stored.type, stored.rating, stored.value, stored."orderId", stored.quantity,
        stored.market, stored."occurredAt")
      IS DISTINCT FROM (given.owner, given."itemId", given.type, given.rating, given.value, given."orderId", given.quantity,
        given.market, given."occurredAt")
    ORDER BY place`;
}

function compareEvents(given: IncomingEvent, stored: Match): Problem | undefined {
  // An event with no ID was matched by its row in a file. That is the same row, however it is read now.
  if (given.id == null) return undefined;
  const same = { ...stored, userId: stored.isSameUser ? given.userId : stored.userId };
  if (stored.format !== 1) return checkSameEvent(given, same);
  // Format 1 had no orders, read other columns of a file as the value, and took some order lines for views.
  const { orderId, quantity, value, occurredAt } = given;
  const type = orderId != null && stored.type === "view" ? given.type : stored.type;
  return checkSameEvent(given, { ...same, type, orderId, quantity, value, occurredAt });
}

/** A conflict if two events with the same ID differ, and so are not two deliveries of one event. */
export function checkSameEvent(given: EventInput, first: EventInput): Problem | undefined {
  const apartMs = Math.abs(Number(given.occurredAt ?? NaN) - Number(first.occurredAt ?? NaN));
  const differences = {
    user: (given.userId ?? null) !== (first.userId ?? null),
    item: given.itemId !== first.itemId,
    type: given.type !== first.type,
    order: (given.orderId ?? null) !== (first.orderId ?? null),
    rating: (given.rating ?? null) !== (first.rating ?? null),
    quantity: (given.quantity ?? 1) !== (first.quantity ?? 1),
    value: (given.value ?? null) !== (first.value ?? null),
    // A retry may carry the time of the retry, and a time that was ahead was stored as now.
    time: apartMs > mostAheadMs,
  };
  const [difference] = Object.entries(differences).find(([, differs]) => differs) ?? [];
  if (!difference) return undefined;
  const message = `An event with another ${difference} already has this ID. Give each event an ID of its own.`;
  return { code: "CONFLICT", path: ["id"], message };
}

export const otherUsersLine: Problem = {
  code: "CONFLICT",
  path: ["orderId"],
  message:
    "This order already has this item for another user. If they are one person, merge them. If not, give each order an ID of its own.",
};

function compareLines(
  given: IncomingEvent,
  stored: Match,
  isRecord: boolean,
): Problem | Correction | undefined {
  if (stored.userId !== null && stored.owner !== null && !stored.isSameUser) return otherUsersLine;
  // A token's holder can read their lines, so an event that may be someone else's must not change one.
  if (stored.byToken && stored.owner === null) return undefined;
  if (!isRecord && isAnotherReturn(given, stored)) return sameLine("is another return");
  const line = {
    userId: stored.userId ?? stored.owner,
    quantity: given.quantity ?? stored.quantity,
    value: given.value ?? stored.value,
    market: stored.market ?? given.market ?? null,
  };
  const isOtherAmount =
    (line.quantity ?? 1) !== (stored.quantity ?? 1) ||
    (stored.value !== null && line.value !== stored.value);
  // What the shop's server says outranks what a browser said.
  if (isOtherAmount && !isRecord && (given.byToken || !stored.byToken))
    return sameLine("has another quantity or value");
  const addsMore =
    line.userId !== stored.userId || line.value !== stored.value || line.market !== stored.market;
  return !given.byToken && (isOtherAmount || addsMore)
    ? { ...line, number: Number(stored.number) }
    : undefined;
}

/** Tells a second return from a repeat of the first by its ID or time, since the amounts may be equal. */
function isAnotherReturn(given: IncomingEvent, stored: Match): boolean {
  if (given.type !== "refund" || Boolean(given.byToken) !== stored.byToken) return false;
  const hasAnotherId = given.id != null && stored.id !== null && given.id !== stored.id;
  return hasAnotherId || Number(given.occurredAt ?? 0) - Number(stored.occurredAt) > mostAheadMs;
}

function sameLine(difference: string): Problem {
  const message = `This order already has this item and type, and this ${difference}. Send a line once, with its whole quantity, and give a second return an orderId of its own.`;
  return { code: "CONFLICT", path: ["orderId"], message };
}

export async function correctLines(db: Database, corrections: Correction[]): Promise<void> {
  if (corrections.length === 0) return;
  const due = await db.prisma.$transaction(async (tx) => {
    await lockEvents(tx);
    const json = JSON.stringify(corrections);
    // When a line gets its user, the copy of it that this user's browser sent is deleted.
    const copies = await tx.$queryRaw<{ number: bigint }[]>`
      WITH copies AS (DELETE FROM "Event" WHERE number = ANY(ARRAY(
        SELECT (
          SELECT copy.number FROM "Event" stored JOIN "Event" copy USING ("orderId", "itemId", type)
          WHERE stored.number = line.number AND stored."userId" IS NULL AND copy."userId" = line."userId")
        FROM json_populate_recordset(NULL::"Event", ${json}::json) line))
        RETURNING *),
      queued AS (${queueing(sql`copies`)})
      SELECT number FROM copies`;
    // A line that has a user keeps them, since they may have been merged since it was compared.
    const lines = await tx.$queryRaw<{ number: bigint; userId: string | null }[]>`
      UPDATE "Event" SET "userId" = coalesce("Event"."userId", line."userId"), quantity = line.quantity,
        value = line.value, market = line.market, "byToken" = false
      FROM json_populate_recordset(NULL::"Event", ${json}::json) line
      WHERE "Event".number = ANY(${corrections.map(({ number }) => number)}::bigint[]) AND "Event".number = line.number
      RETURNING "Event".number, "Event"."userId"`;
    const userIds = [...new Set(lines.flatMap(({ userId }) => userId ?? []))];
    await createMissingUsers(tx, userIds);
    const numbers = [...lines, ...copies].map(({ number }) => number);
    await logChange(tx, numbers);
    await queueEvents(tx, numbers);
    return restartSummaries(tx, userIds);
  });
  await foldPending(db, due);
}
