// The ledger turns pages and events into the sums that reports read. Pages enter it as they are
// logged. Events wait in a queue by owner, and an owner's credits are then worked out afresh from
// what is stored, so the order in which things arrive makes no difference.

import type { Database, Transaction } from "../database/database.js";
import { holdOffRewrites } from "../events/log.js";
import { Prisma } from "../generated/client.js";
import { type Case, creditsOf } from "./attribution.js";
import { Books } from "./books.js";
import { readCases } from "./cases.js";
import { readCredits } from "./credits.js";
import { dayMs } from "./days.js";
import {
  deletePagesOf,
  insertPages,
  type NewPage,
  type Shown,
  takeUncountedPages,
} from "./pages.js";
import { deleteParticipants } from "./participants.js";
import { queueEvents, queueing, takeOwners } from "./unbooked.js";

const { sql } = Prisma;

/** A transaction holds up every list on the embedded database, so steps are sized to take this long. */
const stepMs = 40;
const [firstOwners, mostOwners, uncountedPerStep] = [32, 1_024, 500];
/** In a SELECT from "Ledger": a hash of all that credits depend on, apart from events and pages. */
const currentRules = sql`md5(concat_ws(' ', "attributionDays", "timeZone", (
  SELECT json_agg(json_build_array(name, "countsAs", weight > 0) ORDER BY name) FROM "EventType")))`;

function keepBooks<Result>(db: Database, work: (books: Books) => Promise<Result>): Promise<Result> {
  return db.prisma.$transaction(async (tx) => {
    await holdOffRewrites(tx);
    const books = await Books.open(tx);
    const result = await work(books);
    await books.close();
    return result;
  });
}

export function logPages(db: Database, pages: NewPage[]): Promise<void> {
  return keepBooks(db, async (books) => {
    const dated = pages.map((page) => ({ ...page, day: books.calendar.dayOf(page.createdMs) }));
    await enterPages(books, await insertPages(books.tx, dated));
  });
}

async function enterPages(books: Books, pages: Shown[]): Promise<void> {
  if (pages.length === 0) return;
  const { tx, state, calendar } = books;
  books.addPages(pages);
  const early = await tx.$queryRaw<{ number: bigint }[]>`
    DELETE FROM "EarlyEvent" WHERE EXISTS (SELECT FROM "EarlyEvent")
      AND "requestId" = ANY(${pages.map(({ id }) => id)}::text[]) RETURNING number`;
  await queueEvents(
    tx,
    early.map(({ number }) => number),
  );
  const since = calendar.startOf(Math.min(...pages.map(({ day }) => day)));
  // With no rules, the next step goes through all events since then.
  if (!state.since || since < state.since)
    await tx.ledger.updateMany({ data: { since, rules: "" } });
}

/** Brings the sums up to date with all that was stored before the call. The caller paces the steps. */
export async function* settle(db: Database): AsyncGenerator<void> {
  let backlog = await readBacklog(db);
  while (backlog.hasUncounted || backlog.hasNewRules) {
    await (backlog.hasUncounted ? keepBooks(db, countOldPages) : queueAll(db));
    yield;
    backlog = await readBacklog(db);
  }
  const { last } = backlog;
  for (let most = firstOwners; last !== null; yield) {
    const startMs = performance.now();
    if (await keepBooks(db, (books) => creditOwners(books, most, last))) return;
    const fitting = (most * stepMs) / (performance.now() - startMs);
    most = Math.ceil(Math.max(firstOwners / 4, Math.min(fitting, 2 * most, mostOwners)));
  }
}

interface Backlog {
  hasUncounted: boolean;
  hasNewRules: boolean;
  /** The number of the queue's last entry. */
  last: number | null;
}

async function readBacklog(db: Database): Promise<Backlog> {
  const [backlog] = await db.prisma.$queryRaw<Backlog[]>`
    SELECT (SELECT min("createdAt") FROM "PlacementRequest" WHERE NOT "isCounted") IS NOT NULL AS "hasUncounted",
      since IS NOT NULL AND rules <> ${currentRules} AS "hasNewRules", (SELECT max(number)::float8 FROM "Unbooked") AS last
    FROM "Ledger"`;
  return backlog;
}

async function countOldPages(books: Books): Promise<void> {
  const { tx, state } = books;
  await enterPages(books, await takeUncountedPages(tx, uncountedPerStep, state.timeZone));
}

/** It can take long, so it holds no lock. If the rules or the start change meanwhile, it runs once more. */
async function queueAll({ prisma }: Database): Promise<void> {
  const [{ since, rules }] = await prisma.$queryRaw<{ since: Date; rules: string }[]>`
    SELECT since, ${currentRules} AS rules FROM "Ledger"`;
  const from = new Date(since.getTime() - 2 * dayMs);
  await prisma.$executeRaw(
    queueing(sql`(SELECT * FROM "Event" WHERE "occurredAt" >= ${from}) recent`),
  );
  await prisma.ledger.updateMany({ where: { since }, data: { rules } });
}

/** True once the queue has nothing left up to `last`. */
async function creditOwners(books: Books, most: number, last: number): Promise<boolean> {
  const { tx } = books;
  const { owners, isAll } = await takeOwners(tx, most, last);
  if (owners.length === 0) return true;
  const rules = await books.readRules();
  const { cases, before, userIds } = await readCases(tx, owners, rules);
  await books.replaceCredits(
    before,
    cases.flatMap((known) => creditsOf(known, rules)),
  );
  for (const userId of userIds) books.spenders.add(userId);
  await noteEarlyEvents(tx, cases);
  return isAll;
}

/** Another server may be about to log their pages. */
async function noteEarlyEvents(tx: Transaction, cases: Case[]): Promise<void> {
  const early = cases.flatMap(({ events, pages, credits }) =>
    events.flatMap(({ number, requestId }) =>
      requestId === null ||
      pages.has(requestId) ||
      credits.get(number)?.place?.requestId === requestId
        ? []
        : { number, requestId },
    ),
  );
  if (early.length > 0) await tx.earlyEvent.createMany({ data: early, skipDuplicates: true });
}

/** Takes all that these users were shown, did and spent out of the ledger, and so out of every report. */
export async function eraseFromLedger(tx: Transaction, userIds: string[]): Promise<void> {
  const books = await Books.open(tx);
  const credits = await readCredits(
    tx,
    sql`SELECT * FROM "Credit" WHERE "userId" = ANY(${userIds}::text[])
      UNION SELECT * FROM "Credit" WHERE "requestId" = ANY(ARRAY(
        SELECT id FROM "PlacementRequest" WHERE "userId" = ANY(${userIds}::text[])))`,
  );
  books.removePages(await deletePagesOf(tx, userIds));
  await deleteParticipants(tx, userIds);
  await books.replaceCredits(credits, []);
  await books.close();
  // What others bought through their pages is still a sale, and may be owed to an earlier click.
  await queueEvents(
    tx,
    credits.map(({ number }) => number),
  );
  await tx.$executeRaw`DELETE FROM "Unbooked" WHERE "userId" = ANY(${userIds}::text[])`;
}

/** For events that have expired. What they earned stays in the sums. */
export async function expireCredits(
  tx: Transaction,
  numbers: number[],
  before: Date,
): Promise<void> {
  if (numbers.length === 0) return;
  await tx.$executeRaw`UPDATE "Ledger" SET "expiredBefore" = greatest("expiredBefore", ${before})`;
  await tx.$executeRaw`DELETE FROM "Credit" WHERE number = ANY(${`{${numbers.join()}}`}::text::bigint[])`;
}
