// Everything that is stored about one user, as they may ask to see it.

import type { Database, Transaction } from "../database/database.js";
import { type PackedEvent, unpack } from "../events/past-event.js";
import { Prisma } from "../generated/client.js";
import type { Attributes } from "../inputs.js";
import { isStorable } from "../validation.js";
import { withGuests } from "./erasures.js";
import { erasureTimeOf } from "./identity.js";
import { accountsOf } from "./merges.js";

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
  /** The logged pages of placements, each with the counts of the events that it led to. */
  requests: object[];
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
    const [events, requests] = [eventsOf(own), requestsOf(own)];
    if (checkSize) checkSize((await sizeOf(tx, events)) + (await sizeOf(tx, requests)));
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
    };
    return user.attributes || user.erasedAt || data.requests.length > 0 ? data : null;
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
    SELECT id, "placementId" AS placement, arm, "createdAt", to_json(ARRAY(
      SELECT json_build_object('type', type, 'count', count) FROM "Response" WHERE "requestId" = request.id ORDER BY type
    )) AS responses
    FROM "PlacementRequest" request WHERE "userId" = ANY(${ids}::text[]) ORDER BY "createdAt", id`;
}

async function sizeOf(tx: Transaction, rows: Prisma.Sql): Promise<number> {
  const [{ sizeBytes }] = await tx.$queryRaw<{ sizeBytes: number }[]>`
    SELECT coalesce(sum(octet_length(to_json(part)::text)), 0)::float8 AS "sizeBytes" FROM (${rows}) part`;
  return sizeBytes;
}
