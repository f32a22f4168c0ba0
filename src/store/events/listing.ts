// Looks stored events up: a user's, page by page, or some by their IDs.

import type { Database } from "../database/database.js";
import type { Event } from "../generated/client.js";

export type { Event };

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

/** It stops counting at `most`. */
export function countEventsAfter(db: Database, number: number, most: number): Promise<number> {
  return db.prisma.event.count({ where: { number: { gt: number } }, take: most });
}

export async function countEvents(db: Database, userIds: readonly string[]): Promise<number[]> {
  const rows = await db.prisma.$queryRaw<{ userId: string; count: number }[]>`
    SELECT "userId", count(*)::int FROM "Event" WHERE "userId" = ANY(${userIds}::text[]) GROUP BY 1`;
  const counts = new Map(rows.map(({ userId, count }) => [userId, count]));
  return userIds.map((userId) => counts.get(userId) ?? 0);
}

/** The database format that wrote each of these events, for those that are stored. */
export async function formatsOfEvents(db: Database, ids: string[]): Promise<Map<unknown, number>> {
  const select = { id: true, format: true };
  const events = await db.prisma.event.findMany({ where: { id: { in: ids } }, select });
  return new Map(events.map(({ id, format }) => [id, format]));
}

/** False if no event has an ID at all, so that none can be a file's row that was stored with no order. */
export async function hasRowIds(db: Database): Promise<boolean> {
  const [{ id }] = await db.prisma.$queryRaw<
    { id: string | null }[]
  >`SELECT min(id) AS id FROM "Event"`;
  return id !== null;
}

/** The latest time of an event that release 0.1 stored. There must be one. */
export async function lastTimeOfFormat1(db: Database): Promise<number> {
  const [{ time }] = await db.prisma.$queryRaw<{ time: Date }[]>`
    SELECT max("occurredAt") AS time FROM "Event" WHERE format = 1`;
  return time.getTime();
}

export function findLine(db: Database, orderId: string, itemId: string): Promise<Event | null> {
  return db.prisma.event.findFirst({ where: { orderId, itemId, type: "purchase" } });
}

/** For each of these orders that is stored, its items' IDs. */
export async function findOrderItems(
  db: Database,
  orderIds: string[],
): Promise<Map<string, Set<string>>> {
  const rows = await db.prisma.$queryRaw<{ orderId: string; itemIds: string[] }[]>`
    SELECT "orderId", array_agg("itemId") AS "itemIds" FROM "Event"
    WHERE "orderId" = ANY(${[...new Set(orderIds)]}::text[]) GROUP BY 1`;
  return new Map(rows.map(({ orderId, itemIds }) => [orderId, new Set(itemIds)]));
}
