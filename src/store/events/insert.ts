// The one statement that adds a batch of events: those that are new, and not of an erased user.

import type { Transaction } from "../database/database.js";
import { databaseFormat } from "../database/migrate.js";
import { Prisma } from "../generated/client.js";
import { plainTypes, queueing } from "../ledger/unbooked.js";
import { accountOf, type ErasedKind, erasureTimeOf, hashOfErased } from "../users/identity.js";
import type { IncomingEvent } from "./incoming.js";
import { type Backlog, backlog } from "./stored-summaries.js";
import { isBuiltIn } from "./type-names.js";

/** Events that have passed checkEvent and have their stored types. */
export interface EventBatch {
  events: readonly IncomingEvent[];
  json: string;
  orderIds: string[];
  /** A statement has only the parts that its batch needs, since PostgreSQL plans it anew each time. */
  has: Record<"orders" | "rowIds" | "otherIds" | "earners", boolean>;
  /** Those of its types that are not built in. */
  otherTypes: string[];
}

const { sql, empty } = Prisma;

/** A step of its own, so that an import can prepare one batch while the one before is being written. */
export function batchOf(events: readonly IncomingEvent[], nowMs: number): EventBatch {
  // A return that names no customer belongs to the customer of its order.
  const buyers = new Map<string, string>();
  for (const { orderId, userId } of events)
    if (orderId != null && userId != null) buyers.set(orderId, userId);
  // Parsing this JSON is a good part of a write's time, so the keys are short and the time is a number.
  const rows = events.map((event) => {
    const { id, rowId, orderId, occurredAt } = event;
    const isPast = occurredAt != null && occurredAt.getTime() <= nowMs;
    return {
      id: id ?? (orderId == null ? rowId : undefined),
      // This finds the same row of a file if an earlier import stored it without its order, or misread it.
      row: event.formerRowId ?? (orderId == null ? undefined : rowId),
      other: event.otherId,
      u: event.userId ?? (event.type === "refund" ? buyers.get(orderId ?? "") : undefined),
      i: event.itemId,
      t: event.type,
      r: event.rating ?? undefined,
      v: event.value ?? undefined,
      o: orderId ?? undefined,
      q: event.quantity ?? undefined,
      m: event.market ?? undefined,
      request: event.requestId ?? undefined,
      token: event.byToken,
      local: isPast ? event.isLocal : undefined,
      ms: isPast ? occurredAt.getTime() : nowMs,
      // An erasure keeps out the user's earlier events. An event of now is later; an undated one may not be.
      erasable: event.isUndated ? true : isPast ? undefined : false,
    };
  });
  const orderIds = [...new Set(events.flatMap(({ orderId }) => orderId ?? []))];
  const has = {
    orders: orderIds.length > 0,
    rowIds: rows.some(({ row }) => row !== undefined),
    otherIds: events.some(({ otherId }) => otherId !== undefined),
    earners: events.some(({ requestId, type }) => requestId != null || !plainTypes.includes(type)),
  };
  const otherTypes = [...new Set(events.map(({ type }) => type))].filter(
    (type) => !isBuiltIn(type),
  );
  return { events, json: JSON.stringify(rows), orderIds, has, otherTypes };
}

/**
 * The batch as the table `given`, less what an erasure keeps out. `ordinality` counts from 1, and `owner`
 * is the user that an event is stored for.
 */
export function givenRows({ json, has }: EventBatch): Prisma.Sql {
  // A token's events do not tell whose an order is, or its holder could claim an order and read its returns.
  const buyer = sql`(
    SELECT "userId" FROM "Event"
    WHERE given.type = 'refund' AND "orderId" = given."orderId" AND NOT "byToken" AND "userId" IS NOT NULL LIMIT 1)`;
  const wasErased = (kind: ErasedKind, id: Prisma.Sql): Prisma.Sql =>
    sql`(SELECT true FROM "ErasedEvent" WHERE hash = ${hashOfErased(kind, id)})`;
  const isErasedEvent = sql`${wasErased("event", sql`given.id`)}
    ${has.orders ? sql`OR ${wasErased("order", sql`given."orderId"`)}` : empty}`;
  const isErasedUsers = sql`coalesce(erasable, "occurredAt" <= "erasedAt")
    ${has.otherIds ? sql`OR ${wasErased("event", sql`given."otherId"`)}` : empty}
    ${has.orders ? sql`OR ${wasErased("token_order", sql`given."orderId"`)}` : empty}`;
  // OFFSET keeps the planner from working out a column again wherever it is used.
  return sql`(
    SELECT * FROM (
      SELECT *, ${erasureTimeOf(sql`given."userId"`)} AS "erasedAt",
        coalesce(${accountOf(sql`given."userId"`)}, ${has.orders ? buyer : sql`NULL`}) AS owner
      FROM (
        SELECT id, row AS "rowId", other AS "otherId", u AS "userId", i AS "itemId", t AS type, r AS rating,
          v AS value, o AS "orderId", q AS quantity, m AS market, request AS "requestId", token AS "byToken",
          local AS "isLocal",          to_timestamp(ms / 1000::float8)::timestamptz(3) AS "occurredAt", erasable, ordinality
        FROM ROWS FROM (json_to_recordset(${json}::json) AS (
          id text, row text, other text, u text, i text, t text, r float8, v float8, o text, q float8, m text,
          request text, token bool, local bool, ms int8, erasable bool)) WITH ORDINALITY) given
      OFFSET 0) given
    WHERE CASE WHEN "erasedAt" IS NOT NULL THEN ${isErasedUsers} OR ${isErasedEvent}
      WHEN "byToken" IS NULL AND EXISTS (SELECT FROM "ErasedEvent") THEN ${isErasedEvent} END IS NOT TRUE
  ) given`;
}

/**
 * True if the event `stored` is the same order line as `given`. An event sent with a token matches
 * only its own user's lines, so that it can neither replace another's line nor reveal that it exists.
 */
export const isSameLine = sql`
  stored."orderId" = given."orderId" AND stored."itemId" = given."itemId" AND stored.type = given.type
  AND (stored."userId" = given.owner OR (given."byToken" IS NULL AND (NOT stored."byToken" OR given.owner IS NULL)))`;

/** True if the event `stored` has the other ID of `given`, and belongs to the same user. */
export const hasOtherId = sql`stored.id = given."otherId" AND stored."userId" = given.owner`;

/** The batch's rows that are not stored yet as a line, a row ID or an other ID. The caller checks `id`. */
function unknownRows(batch: EventBatch): Prisma.Sql {
  const { orders, rowIds, otherIds } = batch.has;
  // With NOT EXISTS, the planner might read the whole table, or change the order of the rows.
  const lacks = (condition: Prisma.Sql): Prisma.Sql =>
    sql`(SELECT true FROM "Event" stored WHERE ${condition} LIMIT 1) IS NULL`;
  // One lookup for a new order spares one for each of its lines.
  const isStoredOrder = sql`given."orderId" IN (
    SELECT id FROM json_array_elements_text(${JSON.stringify(batch.orderIds)}::json) AS orders(id)
    WHERE NOT ${lacks(sql`stored."orderId" = orders.id`)})`;
  return sql`${givenRows(batch)} WHERE true
    ${orders ? sql`AND CASE WHEN ${isStoredOrder} THEN ${lacks(isSameLine)} ELSE true END` : empty}
    ${rowIds ? sql`AND ${lacks(sql`stored.id = given."rowId"`)}` : empty}
    ${otherIds ? sql`AND ${lacks(hasOtherId)}` : empty}`;
}

export interface Inserted {
  /** How many events were new. */
  count: number;
  /** The users whose summaries now need updating. */
  due: Backlog[];
}

/** The statement. It gives one row, an Inserted. */
export function insertionOf(batch: EventBatch): Prisma.Sql {
  // One statement, since each round trip to the embedded database costs as much as many rows.
  // Event numbers are drawn in the order of the rows, which settles events at the same instant.
  // Other tables' rows are inserted sorted by key, so that two writes cannot deadlock on them.
  const otherTypes = sql`types AS (
    INSERT INTO "OtherEventType" (name)
    SELECT DISTINCT type FROM events WHERE type = ANY(${batch.otherTypes}::text[]) ORDER BY 1 ON CONFLICT DO NOTHING),`;
  return sql`
    WITH events AS (
      INSERT INTO "Event" (id, "userId", "itemId", type, rating, value, "occurredAt", "requestId",
        "orderId", quantity, market, "byToken", "isLocal", format)
      SELECT id, owner, "itemId", type, rating, value, "occurredAt", "requestId",
        "orderId", quantity, market, "byToken" IS TRUE, "isLocal", ${Prisma.raw(String(databaseFormat))}
      FROM ${unknownRows(batch)}
      ON CONFLICT DO NOTHING RETURNING number, "userId", "requestId", type, "orderId", "occurredAt"),
    ${batch.has.earners ? sql`queued AS (${queueing(sql`events`)}),` : empty}
    ${batch.otherTypes.length > 0 ? otherTypes : empty}
    users AS (
      INSERT INTO "User" (id, pending)
      SELECT "userId", array_agg(number) FROM events WHERE "userId" IS NOT NULL GROUP BY 1 ORDER BY 1
      ON CONFLICT (id) DO UPDATE SET pending = "User".pending || excluded.pending
      RETURNING id, ${backlog})
    SELECT (SELECT count(*)::int FROM events),
      (SELECT coalesce(json_agg(users), '[]') FROM users WHERE "isDue") AS due`;
}

/** What the insertion would count, if no ID stands twice in the batch. */
export async function countNewEvents(tx: Transaction, batch: EventBatch): Promise<number> {
  const [{ count }] = await tx.$queryRaw<{ count: number }[]>`
    SELECT count(*)::int FROM ${unknownRows(batch)}
      AND (SELECT true FROM "Event" WHERE id = given.id) IS NULL`;
  return count;
}

/** How many of the batch an erasure keeps out. */
export async function countErased(tx: Transaction, batch: EventBatch): Promise<number> {
  if (!(await tx.erasure.findFirst())) return 0;
  const [{ count }] = await tx.$queryRaw<
    { count: number }[]
  >`SELECT count(*)::int FROM ${givenRows(batch)}`;
  return batch.events.length - count;
}
