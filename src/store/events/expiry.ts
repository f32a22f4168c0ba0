// Deletes old events. What their users bought or disliked stays hidden from them.

import type { Database, Transaction } from "../database/database.js";
import { expireCredits } from "../ledger/ledger.js";
import { deleteCountsCheckpoints } from "./checkpoints.js";
import { lockEvents, logChange } from "./log.js";
import { type PackedEvent, type PastEvent, packedEvent, unpack } from "./past-event.js";
import { forgetEvents } from "./stored-summaries.js";

const eventsPerStep = 1_000;

/** Deletes the events from before that time, oldest first. Each step is short, and the caller paces them. */
export async function* expireEvents(db: Database, before: Date): AsyncGenerator<void> {
  while ((await db.prisma.$transaction((tx) => expireSome(db, tx, before))) === eventsPerStep)
    yield;
}

async function expireSome(db: Database, tx: Transaction, before: Date): Promise<number> {
  await lockEvents(tx);
  const rows = await tx.$queryRaw<{ userId: string | null; packed: PackedEvent }[]>`
    DELETE FROM "Event" WHERE number = ANY(ARRAY(
      SELECT number FROM "Event" WHERE "occurredAt" < ${before} ORDER BY "occurredAt", number LIMIT ${eventsPerStep}))
    RETURNING "userId", ${packedEvent} AS packed`;
  const byUser = new Map<string, PastEvent[]>();
  const numbers: number[] = [];
  for (const { userId, packed } of rows) {
    const event = unpack(packed);
    numbers.push(event.number);
    if (userId !== null && !byUser.get(userId)?.push(event)) byUser.set(userId, [event]);
  }
  await forgetEvents(db, tx, byUser);
  await expireCredits(tx, numbers, before);
  await logChange(tx, numbers);
  if (rows.length > 0) await deleteCountsCheckpoints(tx);
  return rows.length;
}
