// Everything that is stored about one user, as they may ask to see it.

import type { Database, Transaction } from "../database/database.js";
import { type PackedEvent, unpack } from "../events/past-event.js";
import { Prisma } from "../generated/client.js";
import type { Attributes } from "../inputs.js";
import { isStorable } from "../validation.js";
import { withGuests } from "./erasures.js";
import { accountsOf, erasureTimeOf } from "./identity.js";

export interface UserData {
  /** For a guest who was merged, the account's. */
  id: string;
  attributes: Attributes;
  /** The IDs whose history was merged into theirs. */
  guestIds: string[];
  /** When they were last erased. */
  erasedAt: Date | null;
  /** Oldest first. */
  events: object[];
  /** What they bought or disliked in events that have expired. */
  remembered: { itemId: string; type: string; rating: number | null }[];
  /** The logged pages, each with its items and the counts of their events that name it. */
  requests: object[];
  /** Their clicks and purchases that a page has the credit for. */
  credits: object[];
  /** For each stretch of a placement that they saw: their arm, and what they did and spent by day. */
  experiments: object[];
}

/** Null if nothing is stored. `checkSize` may throw, to refuse that many bytes before they are read. */
export async function readUserData(
  db: Database,
  givenId: string,
  checkSize?: (sizeBytes: number) => void,
): Promise<UserData | null> {
  if (!isStorable(givenId)) return null;
  const read = async (tx: Transaction): Promise<UserData | null> => {
    const [id] = await accountsOf(tx, [givenId]);
    const ids = await withGuests(tx, id);
    // Under release 0.1 a guest's ID could go on as a user of its own, who may be someone else.
    const others = await tx.user.findMany({
      where: { id: { in: ids, not: id } },
      select: { id: true },
    });
    const own = ids.filter((one) => !others.some((other) => other.id === one));
    const parts = [eventsOf(own), requestsOf(own), creditsOf(own), experimentsOf(own)];
    const [events, requests, credits, experiments] = parts;
    if (checkSize) checkSize(await sizeOf(tx, parts));
    const [user] = await tx.$queryRaw<
      { attributes: Attributes | null; remembered: PackedEvent[] | null; erasedAt: Date | null }[]
    >`
      SELECT attributes, remembered, ${erasureTimeOf(Prisma.sql`asked.id`)} AS "erasedAt"
      FROM (SELECT ${id}::text) AS asked(id) LEFT JOIN "User" ON "User".id = ${id}`;
    const data = {
      id,
      attributes: user.attributes ?? {},
      guestIds: ids.filter((other) => other !== id).sort(),
      erasedAt: user.erasedAt,
      events: await tx.$queryRaw<object[]>(events),
      remembered: (user.remembered ?? [])
        .map(unpack)
        .map(({ itemId, type, rating }) => ({ itemId, type, rating })),
      requests: await tx.$queryRaw<object[]>(requests),
      credits: await tx.$queryRaw<object[]>(credits),
      experiments: await tx.$queryRaw<object[]>(experiments),
    };
    const wasServed = data.requests.length + data.experiments.length > 0;
    return user.attributes || user.erasedAt || wasServed ? data : null;
  };
  return db.prisma.$transaction(read, { isolationLevel: "RepeatableRead" });
}

function eventsOf(ids: string[]): Prisma.Sql {
  return Prisma.sql`
    SELECT id, "itemId", type, rating, "orderId", CASE WHEN format > 1 THEN coalesce(quantity, 1) END AS quantity,
      value, format > 1 AS "valueIsMoney", market, "occurredAt", "requestId"
    FROM "Event" WHERE "userId" = ANY(${ids}::text[]) ORDER BY "occurredAt", number`;
}

function requestsOf(ids: string[]): Prisma.Sql {
  return Prisma.sql`
    SELECT id, "placementId" AS placement, arm, "createdAt",
      CASE WHEN items IS NOT NULL THEN to_json(ARRAY(
        SELECT (SELECT id FROM "Item" WHERE number = item) FROM unnest(items) item)) END AS "itemIds",
      coalesce(responses, '[]') AS responses
    FROM "PlacementRequest" LEFT JOIN (
      SELECT "requestId", json_agg(json_build_object('type', type, 'count', count) ORDER BY type) AS responses
      FROM (SELECT "requestId", type, count(*) FROM "Event" WHERE "userId" = ANY(${ids}::text[]) GROUP BY 1, 2) types
      GROUP BY 1) named ON "requestId" = id
    WHERE "userId" = ANY(${ids}::text[]) ORDER BY "createdAt", id`;
}

function creditsOf(ids: string[]): Prisma.Sql {
  return Prisma.sql`
    SELECT "requestId", (SELECT id FROM "Item" WHERE "Item".number = item) AS "itemId", outcome, revenue, at
    FROM "Credit" WHERE "userId" = ANY(${ids}::text[]) AND "requestId" IS NOT NULL ORDER BY at, number`;
}

function experimentsOf(ids: string[]): Prisma.Sql {
  return Prisma.sql`
    SELECT "placementId" AS placement, arm, "firstAt", to_json(ARRAY(
      SELECT json_build_object('day', date '1970-01-01' + (day->>0)::int, 'lists', day->1, 'clicked', day->2,
        'converted', day->3, 'spent', day->5) FROM json_array_elements(days) day)) AS days
    FROM "Participant" JOIN "Phase" ON id = "phaseId" WHERE "userId" = ANY(${ids}::text[]) ORDER BY "firstAt", id`;
}

async function sizeOf(tx: Transaction, parts: Prisma.Sql[]): Promise<number> {
  const sizes = parts.map(
    (rows) =>
      Prisma.sql`(SELECT coalesce(sum(octet_length(to_json(part)::text)), 0) FROM (${rows}) part)`,
  );
  const [{ sizeBytes }] = await tx.$queryRaw<{ sizeBytes: number }[]>`
    SELECT (${Prisma.join(sizes, " + ")})::float8 AS "sizeBytes"`;
  return sizeBytes;
}
