// Records events, and lists them for the API.

import type { Database } from "./database.js";
import { erasureTimeOf } from "./erasures.js";
import { type Event, Prisma } from "./generated/client.js";
import type { EventInput, WriteResult } from "./inputs.js";
import { checkEvent, isStorable, screenRows } from "./validation.js";

export type { Event };

export async function recordEvents(
  db: Database,
  rows: readonly EventInput[],
  { atomic = false }: { atomic?: boolean } = {},
): Promise<WriteResult> {
  const { valid, problems } = screenRows(rows, db.limits, checkEvent);
  if (valid.length === 0 || (atomic && problems.length > 0)) {
    return { count: 0, changed: 0, problems };
  }
  const changed = await storeEvents(
    db,
    encodeEvents(
      valid.map(([, row]) => row),
      new Date(db.clock()),
    ),
  );
  return { count: valid.length, changed, problems };
}

/** Takes rows that have passed checkEvent. Apart from the write, so an import can overlap the two. */
export function encodeEvents(
  rows: readonly (EventInput & { isUndated?: true })[],
  now: Date,
): string {
  const events = rows.map(
    ({ id, userId, itemId, type, rating, value, occurredAt, requestId, isUndated }) => {
      // An erasure reaches what happened before it. What happens now is after, and what has no date may be before.
      const erasableAt = isUndated ? "-infinity" : occurredAt ? undefined : "infinity";
      return {
        id,
        userId,
        itemId,
        type,
        rating,
        value,
        requestId,
        erasableAt,
        occurredAt: (occurredAt ?? now).toISOString(),
      };
    },
  );
  return JSON.stringify(events);
}

function unerased(json: string): Prisma.Sql {
  return Prisma.sql`
    SELECT id, "userId", "itemId", type, rating, value, "occurredAt", "requestId"
    FROM json_to_recordset(${json}::json) AS given(id text, "userId" text, "itemId" text, type text,
      rating float8, value float8, "occurredAt" timestamptz, "requestId" text, "erasableAt" timestamptz)
    WHERE (coalesce("erasableAt", "occurredAt") <= ${erasureTimeOf(Prisma.sql`given."userId"`)}) IS NOT TRUE`;
}

/** Gives how many were new. */
export async function storeEvents(db: Database, json: string): Promise<number> {
  // One statement, since each round trip to the embedded database costs as much as many rows.
  // Event numbers are drawn in the order of the rows, which settles events at the same instant.
  // Users and responses go in by ID, so that two writes cannot deadlock on them.
  const store = (): Promise<{ count: number }[]> => db.prisma.$queryRaw`
    WITH events AS (
      INSERT INTO "Event" (id, "userId", "itemId", type, rating, value, "occurredAt", "requestId")
      ${unerased(json)} ON CONFLICT (id) DO NOTHING RETURNING "userId", "requestId", type),
    users AS (
      INSERT INTO "User" (id) SELECT DISTINCT "userId" FROM events ORDER BY 1 ON CONFLICT DO NOTHING),
    responses AS (
      INSERT INTO "Response" ("requestId", type, count)
      SELECT "requestId", type, count(*) FROM events WHERE "requestId" IS NOT NULL GROUP BY 1, 2 ORDER BY 1, 2
      ON CONFLICT ("requestId", type) DO UPDATE SET count = "Response".count + excluded.count)
    SELECT count(*)::int FROM events`;
  // A user who is merged or erased at this very moment is gone when the foreign key is checked.
  const [{ count }] = await store().catch((error: Error) =>
    error.message.includes("Event_userId_fkey") ? store() : Promise.reject(error),
  );
  return count;
}

/** What storeEvents would give. */
export async function countNewEvents(db: Database, json: string): Promise<number> {
  const [{ count }] = await db.prisma.$queryRaw<{ count: number }[]>`
    SELECT count(DISTINCT id)::int FROM (${unerased(json)}) kept
    WHERE (SELECT true FROM "Event" WHERE id = kept.id) IS NULL`;
  return count;
}

/** Whose each of these events is, for those that are stored. */
export async function ownersOfEvents(
  db: Database,
  ids: string[],
): Promise<Map<string | null, string>> {
  if (ids.length === 0) return new Map();
  const events = await db.prisma.event.findMany({
    where: { id: { in: ids.filter(isStorable) } },
    select: { id: true, userId: true },
  });
  return new Map(events.map(({ id, userId }) => [id, userId]));
}

export interface EventPage {
  userId: string;
  take: number;
  /** The page holds what is older than this event. */
  before?: { occurredAt: string; number: string };
}

/** Each page's events, newest first, in one statement. */
export async function listEvents(db: Database, pages: readonly EventPage[]): Promise<Event[][]> {
  const json = JSON.stringify(
    pages.map(({ before, ...rest }, page) => ({ page, ...rest, ...before })),
  );
  const rows = await db.prisma.$queryRaw<(Event & { page: number })[]>`
    SELECT p.page, e.* FROM json_to_recordset(${json}::json)
      AS p(page int, "userId" text, take int, "occurredAt" timestamptz, number bigint),
    LATERAL (
      SELECT * FROM "Event" WHERE "userId" = p."userId"
        AND ("occurredAt", number) < (coalesce(p."occurredAt", 'infinity'), coalesce(p.number, 0))
      ORDER BY "occurredAt" DESC, number DESC LIMIT p.take) e
    ORDER BY e."occurredAt" DESC, e.number DESC`;
  const events = pages.map((): Event[] => []);
  for (const row of rows) events[row.page].push(row);
  return events;
}

export async function countEvents(db: Database, userIds: readonly string[]): Promise<number[]> {
  const rows = await db.prisma.$queryRaw<{ userId: string; count: number }[]>`
    SELECT "userId", count(*)::int FROM "Event" WHERE "userId" = ANY(${userIds}::text[]) GROUP BY 1`;
  const counts = new Map(rows.map(({ userId, count }) => [userId, count]));
  return userIds.map((userId) => counts.get(userId) ?? 0);
}

const eventsPerSweep = 2_000;

/** Deletes the events from before that time. Each step is short, and the caller paces them. */
export async function* expireEvents(db: Database, before: Date): AsyncGenerator<void> {
  let hasDeleted = false;
  try {
    for (let after = 0n; ; yield) {
      const [{ last, count }] = await db.prisma.$queryRaw<{ last: bigint | null; count: number }[]>`
        WITH part AS (
          SELECT number, "occurredAt" FROM "Event" WHERE number > ${after} ORDER BY number LIMIT ${eventsPerSweep}),
        gone AS (
          DELETE FROM "Event"
          WHERE number = ANY(ARRAY(SELECT number FROM part WHERE "occurredAt" < ${before})) RETURNING 1)
        SELECT max(number) AS last, (SELECT count(*)::int FROM gone) FROM part`;
      hasDeleted ||= count > 0;
      if (last === null) return;
      after = last;
    }
  } finally {
    if (hasDeleted) await db.prisma.$executeRaw`UPDATE "Store" SET erasures = erasures + 1`;
  }
}
