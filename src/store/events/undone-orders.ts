// Finds what is stored of orders that have since been cancelled or refunded in full.

import type { Database } from "../database/database.js";
import type { Event } from "../generated/client.js";
import type { IncomingEvent } from "./incoming.js";

export interface UndoneOrder {
  orderId: string;
  /** Of one of its lines, which an earlier import may have stored with no order. */
  rowId?: string;
  occurredAt?: Date | null;
}

/** A refund for each stored purchase of these orders. Storing one again changes nothing. */
export async function refundsOf(db: Database, orders: UndoneOrder[]): Promise<IncomingEvent[]> {
  const rows = await db.prisma.$queryRaw<(Event & { undone: string; at: Date })[]>`
    SELECT DISTINCT ON (given."orderId", line."itemId") line.*, given."orderId" AS undone,
      greatest(given."occurredAt", line."occurredAt") AS at
    FROM json_to_recordset(${JSON.stringify(orders)}::json) AS given("orderId" text, "rowId" text, "occurredAt" timestamptz),
    LATERAL (
      SELECT * FROM "Event" WHERE "orderId" = given."orderId" AND type = 'purchase'
      UNION ALL SELECT * FROM "Event" WHERE id = given."rowId") line
    ORDER BY given."orderId", line."itemId", line."byToken"`;
  return rows.map(({ userId, itemId, quantity, value, format, undone, at }) => ({
    userId,
    itemId,
    type: "refund",
    orderId: undone,
    quantity,
    value: format === 1 ? null : value,
    occurredAt: at,
  }));
}
