// Keeps each user's stored summary up to date. A write only notes its events' numbers as pending,
// which is cheap. Once a user has too many of those, they are folded into the summary.

import type { Database, Transaction } from "../database/database.js";
import { Prisma } from "../generated/client.js";
import {
  oldestFirst,
  type PackedEvent,
  type PastEvent,
  pack,
  packedEvent,
  unpack,
} from "./past-event.js";
import { remember, summarize } from "./summary.js";
import { EventTypes } from "./types.js";

/** The most pending events that a list should have to read: for a user with a summary, and for one without. */
const [mostPending, mostWithoutSummary] = [100, 400];
/** More in one step would hold up the embedded database, and the event loop. */
const [eventsPerFold, usersPerFold] = [5_000, 25];
const mostUsersPutOff = 10_000;

export interface Backlog {
  id: string;
  pendingCount: number;
  isDue: boolean;
}

/** The other fields of a Backlog, for the row of "User" that is in scope. */
export const backlog = Prisma.raw(`cardinality(pending) AS "pendingCount",
  cardinality(pending) > CASE WHEN summary IS NULL THEN ${mostWithoutSummary} ELSE ${mostPending} END AS "isDue"`);

/** SQL for a JSON array of the PackedEvents with these numbers. */
export function packedEvents(numbers: Prisma.Sql): Prisma.Sql {
  return Prisma.sql`to_json(ARRAY(SELECT ${packedEvent} FROM "Event" WHERE number = ANY(${numbers})))`;
}

export async function foldPending(db: Database, users: Backlog[]): Promise<void> {
  const waiting = users.filter(({ isDue }) => isDue);
  while (waiting.length > 0) {
    const ids: string[] = [];
    for (let events = 0; ids.length < usersPerFold && events < eventsPerFold; ) {
      const user = waiting.pop();
      if (!user) break;
      ids.push(user.id);
      events += user.pendingCount;
      const pendingCount = user.pendingCount - eventsPerFold;
      if (pendingCount > mostPending) waiting.push({ ...user, pendingCount });
    }
    await db.prisma.$transaction((tx) => fold(db, tx, ids));
  }
}

/** Puts off folding through a series of writes, in which the same users would be due again and again. */
export class DueUsers {
  private readonly byId = new Map<string, Backlog>();

  constructor(private readonly db: Database) {}

  async add(users: Backlog[]): Promise<void> {
    for (const user of users) this.byId.set(user.id, user);
    const urgent = users.filter(({ pendingCount }) => pendingCount >= eventsPerFold);
    for (const { id } of urgent) this.byId.delete(id);
    await foldPending(this.db, urgent);
    if (this.byId.size > mostUsersPutOff) await this.fold();
  }

  async fold(): Promise<void> {
    const users = [...this.byId.values()];
    this.byId.clear();
    await foldPending(this.db, users);
  }
}

/** Folds for users whom an upgrade or a killed writer left with a backlog. The caller paces the steps. */
export async function* foldLeftovers(db: Database): AsyncGenerator<void> {
  for (let after = ""; ; yield) {
    const [{ last, users }] = await db.prisma.$queryRaw<
      { last: string | null; users: Backlog[] }[]
    >`
      SELECT max(id) AS last, coalesce(json_agg(part) FILTER (WHERE "isDue"), '[]') AS users
      FROM (SELECT id, ${backlog} FROM "User" WHERE id > ${after} ORDER BY id LIMIT 5000) part`;
    if (last === null) return;
    await foldPending(db, users);
    after = last;
  }
}

/** For users whose stored events changed: all become pending. Call `foldPending` after the commit. */
export async function restartSummaries(tx: Transaction, ids: string[]): Promise<Backlog[]> {
  await lockUsers(tx, ids);
  return tx.$queryRaw`
    UPDATE "User" SET summary = NULL,
      pending = ARRAY(SELECT number FROM "Event" WHERE "userId" = "User".id ORDER BY "occurredAt", number)
    WHERE id = ANY(${ids}::text[]) RETURNING id, ${backlog}`;
}

/** Gives the account the guest's remembered past and these events. Call `foldPending` after the commit. */
export async function takeOverHistory(
  db: Database,
  tx: Transaction,
  { guest, account, numbers }: { guest: string; account: string; numbers: bigint[] },
): Promise<Backlog[]> {
  await lockUsers(tx, [guest, account]);
  const both = await tx.$queryRaw<{ remembered: PackedEvent[] }[]>`
    SELECT remembered FROM "User" WHERE id IN (${guest}, ${account}) AND remembered IS NOT NULL`;
  const past = both.flatMap(({ remembered }) => remembered.map(unpack));
  const remembered =
    past.length === 0 ? [] : remember(past, await EventTypes.read(tx), db.limits.summaryBytes);
  return tx.$queryRaw`
    UPDATE "User" SET remembered = ${JSON.stringify(remembered.map(pack))}::json,
      pending = pending || ${`{${numbers.join()}}`}::text::bigint[]
    WHERE id = ${account} RETURNING id, ${backlog}`;
}

/** Takes deleted events out of their users' summaries, and remembers what must stay hidden. */
export async function forgetEvents(
  db: Database,
  tx: Transaction,
  byUser: Map<string, PastEvent[]>,
): Promise<void> {
  const types = await EventTypes.read(tx);
  await lockUsers(tx, [...byUser.keys()]);
  const users = await tx.$queryRaw<
    { id: string; remembered: PackedEvent[] | null; summary: PackedEvent[] | null }[]
  >`SELECT id, remembered, summary FROM "User" WHERE id = ANY(${[...byUser.keys()]}::text[])`;
  const edits = users.map(({ id, remembered, summary }) => {
    const deleted = byUser.get(id) as PastEvent[];
    const numbers = new Set(deleted.map(({ number }) => number));
    const past = [...(remembered ?? []).map(unpack), ...deleted.sort(oldestFirst)];
    return {
      id,
      remembered: remember(past, types, db.limits.summaryBytes).map(pack),
      summary: summary?.filter((event) => !numbers.has(unpack(event).number)),
      numbers: [...numbers],
    };
  });
  await tx.$executeRaw`
    UPDATE "User" SET remembered = edit.remembered, summary = edit.summary,
      pending = ARRAY(SELECT unnest(pending) EXCEPT SELECT unnest(edit.numbers))
    FROM json_to_recordset(${JSON.stringify(edits)}::json) AS edit(id text, remembered json, summary json, numbers bigint[])
    WHERE "User".id = edit.id`;
}

async function fold(db: Database, tx: Transaction, ids: string[]): Promise<void> {
  const types = await EventTypes.read(tx);
  await lockUsers(tx, ids);
  // The rows come as JSON text, because Prisma would walk through every value of a JSON column.
  const users = await tx.$queryRaw<{ id: string; summary: string | null; added: string }[]>`
    SELECT id, summary::text, ${packedEvents(Prisma.sql`pending[:${eventsPerFold}::int]`)}::text AS added
    FROM "User" WHERE id = ANY(${ids}::text[])`;
  const edits = users.map(({ id, summary, added }) => {
    const packed: PackedEvent[] = [...JSON.parse(summary ?? "[]"), ...JSON.parse(added)];
    const events = packed.map(unpack).sort(oldestFirst);
    return { id, summary: summarize(events, types, db.limits.summaryBytes).map(pack) };
  });
  await tx.$executeRaw`
    UPDATE "User" SET summary = edit.summary, pending = pending[${eventsPerFold + 1}::int :]
    FROM json_to_recordset(${JSON.stringify(edits)}::json) AS edit(id text, summary json)
    WHERE "User".id = edit.id`;
}

/** Every write locks users in the order of their IDs, so that no two can deadlock. */
async function lockUsers(tx: Transaction, ids: string[]): Promise<void> {
  await tx.$executeRaw`SELECT FROM "User" WHERE id = ANY(${ids}::text[]) ORDER BY id FOR NO KEY UPDATE`;
}
