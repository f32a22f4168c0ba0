// The stored events as a log that a process can follow. New events have higher numbers, and a write
// that changes or deletes events says which in "EventChange".

import { crc32 } from "node:zlib";
import { commitTogether, type Database, type Transaction } from "../database/database.js";
import { isDeadlock } from "../database/failures.js";
import { Prisma } from "../generated/client.js";
import {
  type Moment,
  type PackedEvent,
  type PastEvent,
  packedEvent,
  unpack,
} from "./past-event.js";

export interface EventsHead {
  /** The numbers of one epoch say nothing about those of another. */
  epoch: string;
  lastEventNumber: number;
  lastEventChange: number;
}

export interface LoggedEvent extends PastEvent {
  /** Null in an order with no customer. */
  userId: string | null;
  market?: string | null;
}

/** Event numbers from `first` to `last`, both included. */
export type NumberRange = [first: number, last: number];

/** Reading more at once would hold up the embedded database, and parsing them the event loop. */
export const eventsPerRead = 5_000;
const changesKept = 1_000;
/** Orders share this many locks, since PostgreSQL has room for only 64 for each connection. */
const orderLocks = 48;
const mostAttempts = 5;
/** The key is the table's own OID, so that no other shop in this database shares the lock. */
const lockKey = Prisma.sql`'"Event"'::regclass::oid::bigint`;

/** Commits a statement that adds events of these orders, and gives its rows. */
export function addEvents<Row>(
  db: Database,
  orderIds: string[],
  statement: Prisma.Sql,
): Promise<Row[]> {
  // The embedded database runs one statement at a time, and needs no lock.
  if ("folder" in db.location) return db.prisma.$queryRaw(statement);
  return despiteDeadlocks(() => commitTogether(db.pool, [locksToAdd(orderIds), statement]));
}

/** Slower than `addEvents`, but `add` may look at what it added, and throw to take it back. */
export function addEventsInSteps<Result>(
  db: Database,
  orderIds: string[],
  add: (tx: Transaction) => Promise<Result>,
): Promise<Result> {
  const locked = async (tx: Transaction): Promise<Result> => {
    if ("url" in db.location) await tx.$executeRaw(locksToAdd(orderIds));
    return add(tx);
  };
  return despiteDeadlocks(() => db.prisma.$transaction(locked));
}

/**
 * Adds run side by side unless they share an order. None runs beside a merge or an erasure, since it
 * would not see one that commits meanwhile. For the same reason, this is a statement of its own.
 */
function locksToAdd(orderIds: string[]): Prisma.Sql {
  const slots = [...new Set(orderIds.map((id) => crc32(id) % orderLocks))].sort((a, b) => a - b);
  return Prisma.sql`
    SELECT CASE WHEN slot < 0 THEN pg_advisory_xact_lock_shared(${lockKey})
      ELSE pg_advisory_xact_lock(${lockKey}::bit(32)::int, slot) END
    FROM unnest(${[-1, ...slots]}::int[]) slot`;
}

/** Two writes with the same IDs in opposite orders wait for each other, until PostgreSQL ends one. */
async function despiteDeadlocks<Result>(write: () => Promise<Result>): Promise<Result> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await write();
    } catch (error) {
      if (attempt === mostAttempts || !isDeadlock(error)) throw error;
    }
  }
}

/** Until the transaction ends, no user is merged or erased. */
export async function holdOffRewrites(tx: Transaction): Promise<void> {
  await tx.$executeRaw`SELECT pg_advisory_xact_lock_shared(${lockKey})`;
}

/** Lets a transaction change or delete events, which it must then name to `logChange`. */
export async function lockEvents(tx: Transaction): Promise<void> {
  await tx.$executeRaw`SELECT pg_advisory_xact_lock(${lockKey})`;
}

export async function logChange(tx: Transaction, numbers: (bigint | number)[]): Promise<void> {
  if (numbers.length === 0) return;
  await tx.$executeRaw`
    WITH next AS (SELECT coalesce(max(version), 0) + 1 AS version FROM "EventChange"),
    trimmed AS (DELETE FROM "EventChange" WHERE version <= (SELECT version FROM next) - ${changesKept})
    INSERT INTO "EventChange" SELECT version, ${`{${numbers.join()}}`}::text::bigint[] FROM next`;
}

/** The events changed by these versions. Undefined if the log is too short, or they are more than `most`. */
export async function readChangedNumbers(
  db: Database,
  { after, last, most }: { after: number; last: number; most: number },
): Promise<number[] | undefined> {
  const changes = Prisma.sql`"EventChange" WHERE version > ${after} AND version <= ${last}`;
  const [{ numbers }] = await db.following.$queryRaw<{ numbers: string | null }[]>`
    SELECT CASE WHEN count(*) = ${last - after} AND sum(cardinality(numbers)) <= ${most}
      THEN to_json(ARRAY(SELECT unnest(numbers) FROM ${changes}))::text END AS numbers FROM ${changes}`;
  return numbers === null ? undefined : JSON.parse(numbers);
}

export function readNumbered(db: Database, numbers: number[]): Promise<LoggedEvent[]> {
  return read(db, Prisma.sql`"Event" WHERE number = ANY(${`{${numbers.join()}}`}::text::bigint[])`);
}

/** The first `eventsPerRead` in these ranges, by number. */
export function readRanges(db: Database, ranges: NumberRange[]): Promise<LoggedEvent[]> {
  return read(
    db,
    Prisma.sql`(
      SELECT found.* FROM json_array_elements(${JSON.stringify(ranges)}::json) AS ranges(range), LATERAL (
        SELECT * FROM "Event" WHERE number BETWEEN (range->>0)::bigint AND (range->>1)::bigint
        ORDER BY number LIMIT ${eventsPerRead}) found
      ORDER BY number LIMIT ${eventsPerRead}) part`,
  );
}

/** The latest `eventsPerRead` before that moment, newest first, less those of `silentTypes` with no rating. */
export function readBefore(
  db: Database,
  moment: Moment | undefined,
  silentTypes: string[],
): Promise<LoggedEvent[]> {
  const time = moment ? new Date(Math.round(1000 * moment.seconds)).toISOString() : "infinity";
  return read(
    db,
    Prisma.sql`"Event" WHERE ("occurredAt", number) < (${time}::text::timestamptz, ${moment?.number ?? 0}::bigint)
      AND (type <> ALL(${silentTypes}::text[]) OR rating IS NOT NULL)
      ORDER BY "occurredAt" DESC, number DESC LIMIT ${eventsPerRead}`,
  );
}

async function read(db: Database, source: Prisma.Sql): Promise<LoggedEvent[]> {
  // The rows come as JSON text, because Prisma would walk through every value of a JSON column.
  const [{ events }] = await db.following.$queryRaw<{ events: string }[]>`
    SELECT to_json(ARRAY(SELECT json_build_array("userId", ${packedEvent}, market) FROM ${source}))::text AS events`;
  const rows: [string | null, PackedEvent, string | null][] = JSON.parse(events);
  return rows.map(([userId, packed, market]) => {
    // Field by field, since an object that grows after it is made is slower and larger.
    const { itemId, type, rating, seconds, number, orderId, quantity, value } = unpack(packed);
    return { userId, itemId, type, rating, seconds, number, orderId, quantity, value, market };
  });
}
