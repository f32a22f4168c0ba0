// Keeps track of each user in each phase of a placement, and the arms' sums in step with them.

import { isDeepStrictEqual } from "node:util";
import { groupBy } from "../../group-by.js";
import type { Transaction } from "../database/database.js";
import { Prisma } from "../generated/client.js";
import { guestsOf } from "../users/identity.js";
import {
  ArmSumChanges,
  addDoings,
  type DayOfUser,
  type Doings,
  type Member,
  nothingDone,
} from "./arm-sums.js";
import type { Shown } from "./pages.js";

interface Participant extends Member {
  userId: string;
  firstMs: number;
}

type Stored = Participant & { account: string };
type PackedDay = [
  day: number,
  lists: number,
  clicked: number,
  converted: number,
  strays: number,
  spent: number,
];

/** A page before and after a change. It is new if there is no `before`. */
export interface PageChange {
  before?: Shown;
  after: Shown;
}

export interface ParticipantChanges {
  pages: PageChange[];
  /** The accounts whose purchases have changed, or who may have taken in a guest. */
  spenders: Set<string>;
  /** Up to this day, what users spent stays as it is. */
  lastFrozenDay: number;
}

export async function updateParticipants(
  tx: Transaction,
  { pages, spenders, lastFrozenDay }: ParticipantChanges,
): Promise<void> {
  const sums = new ArmSumChanges();
  const placed = pages.filter(({ after }) => after.phaseId !== null);
  const accounts = new Set([...spenders, ...placed.flatMap(({ after }) => after.userId ?? [])]);
  const stored = groupBy(await read(tx, [...accounts]), (one) => keyOf(one.account, one.phaseId));
  const people = new Map(Array.from(stored, ([key, parts]) => [key, joined(parts)]));

  for (const { before, after } of placed.sort((a, b) => a.after.createdMs - b.after.createdMs)) {
    const { userId, arm, createdMs } = after;
    const phaseId = after.phaseId as number;
    if (userId === null) {
      if (before) sums.add({ phaseId, arm, userId, days: [dayOf(before)] }, -1);
      sums.add({ phaseId, arm, userId, days: [dayOf(after)] }, 1);
      continue;
    }
    const key = keyOf(userId, phaseId);
    if (!before && !people.has(key))
      people.set(key, { userId, phaseId, arm, firstMs: createdMs, days: [] });
    const person = people.get(key);
    if (person) notePage(person, { before, after });
  }

  const isSpendingStale = (key: string, { userId, firstMs }: Participant): boolean => {
    const parts = stored.get(key);
    return spenders.has(userId) || parts?.length !== 1 || parts[0].firstMs !== firstMs;
  };
  const stale = [...people].flatMap(([key, person]) =>
    isSpendingStale(key, person) ? person : [],
  );
  await addUpSpending(tx, stale, lastFrozenDay);

  const [gone, changed]: Participant[][] = [[], []];
  for (const [key, person] of people) {
    const parts = stored.get(key) ?? [];
    const fromDay = parts.length === 1 ? firstDifference(parts[0], person) : -Infinity;
    if (fromDay === undefined) continue;
    for (const part of parts) sums.add(part, -1, fromDay);
    sums.add(person, 1, fromDay);
    gone.push(...parts.filter(({ userId }) => userId !== person.userId));
    changed.push(person);
  }
  await write(tx, gone, changed);
  await sums.write(tx);
}

/** Takes these users out of every experiment, as if they had never come. */
export async function deleteParticipants(tx: Transaction, userIds: string[]): Promise<void> {
  const all = (await read(tx, userIds)).filter(({ account, userId }) => account === userId);
  const sums = new ArmSumChanges();
  for (const person of all) sums.add(person, -1);
  await write(tx, all, []);
  await sums.write(tx);
}

function keyOf(userId: string, phaseId: number): string {
  return `${phaseId} ${userId}`;
}

function dayOf({ day, clicks, conversions }: Shown): DayOfUser {
  return {
    ...nothingDone,
    day,
    lists: 1,
    clicked: Number(clicks > 0),
    converted: Number(conversions > 0),
  };
}

function entryFor({ days }: Participant, day: number): Doings {
  const at = days.findLastIndex((entry) => entry.day <= day);
  if (days[at]?.day === day) return days[at];
  days.splice(at + 1, 0, { day, ...nothingDone });
  return days[at + 1];
}

function notePage(person: Participant, { before, after }: PageChange): void {
  const [entry, now] = [entryFor(person, after.day), dayOf(after)];
  if (before) {
    const then = dayOf(before);
    entry.clicked += now.clicked - then.clicked;
    entry.converted += now.converted - then.converted;
    return;
  }
  // Servers log their pages up to a second apart, so an earlier one can arrive later.
  person.firstMs = Math.min(person.firstMs, after.createdMs);
  addDoings(entry, { ...now, strays: Number(after.arm !== person.arm) });
}

/**
 * An account with its guests, as a copy. They all count for the arm that came first: that one was
 * drawn before anything that the person did, and signing in may be one of its effects.
 */
function joined(parts: Stored[]): Participant {
  const { account, phaseId, arm, firstMs } = parts.reduce((a, b) =>
    b.firstMs < a.firstMs ? b : a,
  );
  const person: Participant = { userId: account, phaseId, arm, firstMs, days: [] };
  for (const part of parts) {
    for (const doings of part.days) {
      const strays = part.arm === arm ? doings.strays : doings.lists;
      addDoings(entryFor(person, doings.day), { ...doings, strays });
    }
  }
  return person;
}

/** Undefined if the two are the same. */
function firstDifference(before: Participant, after: Participant): number | undefined {
  if (before.userId !== after.userId || before.firstMs !== after.firstMs) return -Infinity;
  for (let at = 0; at < Math.max(before.days.length, after.days.length); at++) {
    const [a, b] = [before.days.at(at), after.days.at(at)];
    if (!isDeepStrictEqual(a, b)) return Math.min(a?.day ?? Infinity, b?.day ?? Infinity);
  }
  return undefined;
}

/** From their first page to the end of the phase, whatever led to it. A vague time counts if it may be inside. */
async function addUpSpending(
  tx: Transaction,
  people: Participant[],
  lastFrozenDay: number,
): Promise<void> {
  if (people.length === 0) return;
  const given = people.map(({ userId, phaseId, firstMs }, at) => ({
    at,
    userId,
    phaseId,
    firstMs,
  }));
  const rows = await tx.$queryRaw<{ at: number; day: number; spent: number }[]>`
    SELECT given.at, day, sum(revenue::numeric)::float8 AS spent
    FROM json_to_recordset(${JSON.stringify(given)}::json) AS given(at int, "userId" text, "phaseId" int, "firstMs" float8),
      coalesce((SELECT "endedAt" FROM "Phase" WHERE id = given."phaseId"), 'infinity') AS ended,
      unnest(${guestsOf(Prisma.sql`given."userId"`)} || given."userId") AS ids(id), LATERAL (
        SELECT day, revenue FROM "Credit" credit
        WHERE credit."userId" = ids.id AND revenue > 0 AND credit.at >= to_timestamp("firstMs" / 1000)::timestamptz(3)
          AND credit.at <= ended + interval '2 days'
          AND (credit.at <= ended OR (SELECT "occurredAt" FROM "Event" WHERE number = credit.number) <= ended) OFFSET 0) purchases
    GROUP BY 1, 2 ORDER BY 1, 2`;
  for (const person of people) {
    for (const entry of person.days) if (entry.day > lastFrozenDay) entry.spent = 0;
    person.days = person.days.filter(({ lists, spent }) => lists > 0 || spent > 0);
  }
  for (const { at, day: written, spent } of rows) {
    const day = Math.max(written, people[at].days[0].day);
    if (day > lastFrozenDay) entryFor(people[at], day).spent += spent;
  }
}

/** Also the rows of their guests, which a merge leaves for the ledger to join. */
async function read(tx: Transaction, accounts: string[]): Promise<Stored[]> {
  if (accounts.length === 0) return [];
  const [{ people }] = await tx.$queryRaw<{ people: string }[]>`
    SELECT to_json(ARRAY(
      SELECT to_json(person) FROM unnest(${accounts}::text[]) AS accounts(account),
        unnest(${guestsOf(Prisma.sql`account`)} || account) AS ids(id), LATERAL (
          SELECT account, "userId", "phaseId", arm, round(1000 * date_part('epoch', "firstAt")) AS "firstMs", days
          FROM "Participant" WHERE "userId" = ids.id OFFSET 0) person))::text AS people`;
  const rows: (Omit<Stored, "days"> & { days: PackedDay[] })[] = JSON.parse(people);
  return rows.map((row) => ({ ...row, days: row.days.map(unpackDay) }));
}

function unpackDay([day, lists, clicked, converted, strays, spent]: PackedDay): DayOfUser {
  return { day, lists, clicked, converted, strays, spent };
}

function packDay({ day, lists, clicked, converted, strays, spent }: DayOfUser): PackedDay {
  return [day, lists, clicked, converted, strays, spent];
}

async function write(tx: Transaction, gone: Participant[], changed: Participant[]): Promise<void> {
  if (gone.length > 0) {
    await tx.$executeRaw`
      DELETE FROM "Participant" WHERE "userId" = ANY(${gone.map(({ userId }) => userId)}::text[])`;
  }
  if (changed.length === 0) return;
  const rows = changed.map(({ firstMs, days, ...keys }) => ({
    ...keys,
    firstAt: new Date(firstMs),
    lastDay: days[days.length - 1].day,
    days: days.map(packDay),
  }));
  await tx.$executeRaw`
    INSERT INTO "Participant" SELECT * FROM json_populate_recordset(NULL::"Participant", ${JSON.stringify(rows)}::json)
    ON CONFLICT ("userId", "phaseId") DO UPDATE SET arm = excluded.arm, "firstAt" = excluded."firstAt",
      "lastDay" = excluded."lastDay", days = excluded.days`;
}
