// What users have done, as requests and the popularity ranking read it.

import type { Database } from "./database.js";
import { hashOfUser } from "./erasures.js";
import type { EventRow, EventTypes } from "./event-types.js";
import { Prisma } from "./generated/client.js";
import type { Attributes } from "./inputs.js";
import { isStorable } from "./validation.js";

export interface UserHistory {
  /** Oldest first. */
  events: EventRow[];
  attributes: Attributes | null;
  /** The count of erasures after this user's last one; 0 if there was none. */
  erasedIn: number;
}

/** Of the user `u.id`, as JSON. */
export const eventRows = Prisma.sql`ARRAY(
  SELECT json_build_array("itemId", type, rating, value < 0, date_part('epoch', "occurredAt"))
  FROM "Event" WHERE "userId" = u.id ORDER BY "occurredAt", number)`;

/** Changes whenever the stored events do. */
export interface EventsHead {
  lastEventNumber: number;
  erasures: number;
}

export interface HistoryRead extends EventsHead {
  catalogVersion: number;
  users: UserHistory[];
}

/** All that a batch of requests needs from the database before decoding, in one statement. */
export async function readHistories(
  db: Database,
  userIds: readonly string[],
): Promise<HistoryRead> {
  const ids = userIds.map((id) => (isStorable(id) ? id : ""));
  const [row] = await db.prisma.$queryRaw<Record<keyof HistoryRead, unknown>[]>`
    SELECT "catalogVersion", erasures, (SELECT max(number) FROM "Event") AS "lastEventNumber",
      (SELECT json_agg(json_build_object(
          'events', ${eventRows},
          'attributes', (SELECT attributes FROM "User" WHERE id = u.id),
          'erasedIn', coalesce((SELECT number FROM "Erasure" WHERE "userHash" = ${hashOfUser(Prisma.sql`u.id`)}), 0)
        ) ORDER BY position)
       FROM unnest(${ids}::text[]) WITH ORDINALITY AS u(id, position))::text AS users
    FROM "Store"`;
  return {
    catalogVersion: Number(row.catalogVersion),
    lastEventNumber: Number(row.lastEventNumber),
    erasures: Number(row.erasures),
    users: JSON.parse((row.users as string | null) ?? "[]"),
  };
}

export interface Activity {
  itemId: string;
  /** The events' mean time, in seconds since 1970. */
  seconds: number;
  /** The sum of their weights. */
  count: number;
}

/** One statement over more would hold up the embedded database, and its rows the event loop. */
const mostEventsSummed = 10_000;

/** The likings among the latest `take` of the events numbered after `after` up to `last`, summed by item and day. */
export async function readActivity(
  db: Database,
  types: EventTypes,
  { after, last, take }: { after: number; last: number; take: number },
): Promise<Activity[]> {
  const inRange = Prisma.sql`number > ${after} AND number <= ${last} AND (value < 0) IS NOT TRUE`;
  if (last - after <= Math.min(take, mostEventsSummed)) return sumActivity(db, types, inRange);
  const parts = await db.prisma.$queryRaw<{ numbers: string }[]>`
    SELECT array_agg(number)::text AS numbers FROM (
      SELECT number, (row_number() OVER () - 1) / ${mostEventsSummed}::int AS part FROM (
        SELECT number FROM "Event" WHERE ${inRange} ORDER BY "occurredAt" DESC LIMIT ${take}) recent) cut
    GROUP BY part ORDER BY part`;
  const activity: Activity[][] = [];
  for (const { numbers } of parts)
    activity.push(
      await sumActivity(db, types, Prisma.sql`number = ANY(${numbers}::text::bigint[])`),
    );
  return activity.flat();
}

async function sumActivity(
  db: Database,
  types: EventTypes,
  which: Prisma.Sql,
): Promise<Activity[]> {
  const sums = await db.prisma.$queryRaw<(Activity & { type: string; rating: number | null })[]>`
    SELECT "itemId", type, rating, avg(seconds) AS seconds, count(*)::int FROM (
      SELECT "itemId", type, rating, date_part('epoch', least("occurredAt", ${new Date(db.clock())})) AS seconds
      FROM "Event" WHERE ${which}) chosen
    GROUP BY "itemId", type, rating, floor(seconds / 86400)`;
  return sums
    .map(({ itemId, seconds, count, type, rating }) => ({
      itemId,
      seconds,
      count: count * types.weightOf(type, rating, false),
    }))
    .filter(({ count }) => count > 0);
}
