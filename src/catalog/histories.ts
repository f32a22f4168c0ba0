// What users have done, as requests and the popularity ranking read it.

import type { Database } from "./database.js";
import type { Attributes } from "./inputs.js";
import { isStorable } from "./validation.js";

export interface UserHistory {
  /** Of the user's events, oldest first. */
  itemIds: string[];
  attributes: Attributes | null;
}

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
  userIds: readonly (string | undefined)[],
): Promise<HistoryRead> {
  const ids = userIds.map((id) => (id !== undefined && isStorable(id) ? id : ""));
  const [row] = await db.prisma.$queryRaw<Record<keyof HistoryRead, unknown>[]>`
    SELECT "catalogVersion", erasures, (SELECT max(number) FROM "Event") AS "lastEventNumber",
      (SELECT json_agg(json_build_object(
          'itemIds', ARRAY(
            SELECT "itemId" FROM "Event" WHERE "userId" = u.id ORDER BY "occurredAt", number),
          'attributes', (SELECT attributes FROM "User" WHERE id = u.id)
        ) ORDER BY position)
       FROM unnest(${ids}::text[]) WITH ORDINALITY AS u(id, position)) AS users
    FROM "Store"`;
  return {
    catalogVersion: Number(row.catalogVersion),
    lastEventNumber: Number(row.lastEventNumber),
    erasures: Number(row.erasures),
    users: row.users as UserHistory[],
  };
}

export interface Activity {
  itemId: string;
  /** The events' mean time, in seconds since 1970. */
  seconds: number;
  count: number;
}

/** The latest `take` of the events numbered after `after` up to `last`, summed by item and day. */
export function readActivity(
  db: Database,
  { after, last, take }: { after: number; last: number; take: number },
): Promise<Activity[]> {
  return db.prisma.$queryRaw<Activity[]>`
    SELECT "itemId", avg(seconds) AS seconds, count(*)::int FROM (
      SELECT "itemId", date_part('epoch', least("occurredAt", now())) AS seconds FROM "Event"
      WHERE number > ${after} AND number <= ${last} ORDER BY "occurredAt" DESC LIMIT ${take}) recent
    GROUP BY "itemId", floor(seconds / 86400)`;
}
