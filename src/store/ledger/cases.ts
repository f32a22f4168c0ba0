// Reads all that decides the credits of some owners' events, from the time that each was queued with.

import { groupBy } from "../../group-by.js";
import type { Transaction } from "../database/database.js";
import { Prisma } from "../generated/client.js";
import { accountsOf, guestsOf } from "../users/identity.js";
import { type Case, type Credit, type LedgerEvent, lineKeyOf, type Rules } from "./attribution.js";
import { creditsNumbered, readCredits } from "./credits.js";
import { findPages } from "./pages.js";
import { mayEarn, type Owner } from "./unbooked.js";

const { sql } = Prisma;

export interface Cases {
  cases: Case[];
  /** The credits that the cases' new ones replace. Some may be of events that are gone. */
  before: Credit[];
  /** The accounts among the owners. */
  userIds: string[];
}

/** The owners, by `keyOf`. */
type Scope = Map<string, Owner>;

/** Before any event, and still a time that PostgreSQL and JavaScript both take. */
const everMs = -62_000_000_000_000;

export async function readCases(tx: Transaction, queued: Owner[], rules: Rules): Promise<Cases> {
  const scope = await scopeOf(tx, queued);
  let found = await readEvents(tx, scope, rules);
  while (widen(scope, found, rules)) found = await readEvents(tx, scope, rules);
  const { events, lines } = found;

  const credits = new Map(found.credits.map((credit) => [credit.number, credit]));
  // An event may still have a credit under its former owner.
  const unseen = events.map(({ number }) => number).filter((number) => !credits.has(number));
  for (const credit of await readCredits(tx, creditsNumbered(unseen)))
    credits.set(credit.number, credit);
  const pageIds = [...new Set(events.flatMap(({ requestId }) => requestId ?? []))];
  const pages = new Map((await findPages(tx, pageIds)).map((page) => [page.id, page]));
  const clicks = await readEarlierClicks(tx, scope, events, rules);
  const clicksByUser = groupBy(
    clicks.filter(({ number }) => !credits.has(number)),
    ({ userId }) => userId,
  );
  const linesByOrder = groupBy(lines, ({ orderId }) => orderId);

  const cases = Array.from(groupBy(events, keyOf), ([key, own]): Case => {
    const orderIds = new Set(own.map(({ orderId }) => orderId));
    const otherLines = [...orderIds]
      .flatMap((orderId) => linesByOrder.get(orderId) ?? [])
      .filter((line) => keyOf(line) !== key && (line.userId === null || own[0].userId === null));
    const earlierClicks = clicksByUser.get(own[0].userId) ?? [];
    return { events: own, otherLines, credits, earlierClicks, pages };
  });
  return {
    cases,
    before: [...credits.values()],
    userIds: usersIn(scope).map(({ userId }) => userId),
  };
}

function keyOf({ userId, orderId }: Pick<Owner, "userId" | "orderId">): string {
  return userId === null ? `order ${orderId}` : `user ${userId}`;
}

/** False if the scope had that already. */
function include(
  scope: Scope,
  { userId, orderId }: Omit<Owner, "sinceMs">,
  sinceMs: number,
): boolean {
  const owner = { userId, orderId: userId === null ? orderId : null, sinceMs };
  if ((scope.get(keyOf(owner))?.sinceMs ?? Infinity) <= sinceMs) return false;
  scope.set(keyOf(owner), owner);
  return true;
}

async function scopeOf(tx: Transaction, queued: Owner[]): Promise<Scope> {
  const ids = queued.map(({ userId }) => userId ?? "");
  const accounts = await accountsOf(tx, ids);
  const scope: Scope = new Map();
  for (const [at, owner] of queued.entries())
    include(scope, { ...owner, userId: owner.userId && accounts[at] }, owner.sinceMs);
  return scope;
}

function usersIn(scope: Scope): { userId: string; since: Date }[] {
  return [...scope.values()].flatMap(({ userId, sinceMs }) =>
    userId === null ? [] : { userId, since: new Date(sinceMs) },
  );
}

interface Found {
  events: LedgerEvent[];
  /** What the shop's servers and files say of those events' orders, under any owner. */
  lines: LedgerEvent[];
  /** The same with what browsers have said. */
  allLines: LedgerEvent[];
  /** Those of the owners' credits that fall into the scope. */
  credits: Credit[];
}

/** Takes in what the events show to depend on each other. False once there is nothing more. */
function widen(scope: Scope, { events, lines, allLines }: Found, { types }: Rules): boolean {
  let isWider = false;
  const returned = new Set<string | null>();
  for (const event of [...events, ...lines])
    if (types.isReturn(event) && event.orderId !== null) returned.add(event.orderId);
  for (const event of events) {
    // A return may take from any earlier purchase, depending on what other returns have taken.
    const hasReturn = types.isReturn(event) || returned.has(event.orderId);
    if (include(scope, event, hasReturn ? everMs : event.occurredMs)) isWider = true;
  }
  for (const line of lines)
    if (returned.has(line.orderId) && include(scope, line, everMs)) isWider = true;
  // A product's line and its variant's may be one sale, sent at two times.
  const sorts = new Set(events.map((one) => `${keyOf(one)} ${lineKeyOf(one)} ${one.isVariant}`));
  for (const line of allLines) {
    const hasTwin = sorts.has(`${keyOf(line)} ${lineKeyOf(line)} ${!line.isVariant}`);
    if (hasTwin && include(scope, line, line.occurredMs)) isWider = true;
  }
  return isWider;
}

async function readEvents(tx: Transaction, scope: Scope, { types }: Rules): Promise<Found> {
  const users = sql`json_to_recordset(${JSON.stringify(usersIn(scope))}::json) AS owner("userId" text, since timestamptz)`;
  const credits = await readCredits(
    tx,
    sql`SELECT found.* FROM ${users}, unnest(${guestsOf(sql`owner."userId"`)} || owner."userId") AS ids(id), LATERAL (
      SELECT * FROM "Credit" WHERE "userId" = ids.id AND at >= since OFFSET 0) found`,
  );
  const counts = sql`${mayEarn} AND type <> ALL(${types.unreportedNames}::text[])`;
  const ofOrders = (ids: string[]): Prisma.Sql => sql`
    SELECT found.* FROM unnest(${ids}::text[]) AS orders(id), LATERAL (
      SELECT * FROM "Event" WHERE "orderId" = orders.id AND ${counts} OFFSET 0) found`;
  const numbers = `{${credits.map(({ number }) => number).join()}}`;
  // A credit's time may be later than its event's, so the events of these credits are asked for by number.
  const events = await eventsOf(
    tx,
    sql`SELECT found.* FROM ${users}, LATERAL (
        SELECT * FROM "Event" WHERE "userId" = owner."userId" AND "occurredAt" >= since AND ${counts} OFFSET 0) found
      UNION SELECT * FROM "Event" WHERE number = ANY(${numbers}::text::bigint[])
      UNION SELECT * FROM (${ofOrders([...scope.values()].flatMap(({ orderId }) => orderId ?? []))}) lines
      WHERE "userId" IS NULL`,
  );
  const orderIds = [...new Set(events.flatMap(({ orderId }) => orderId ?? []))];
  const allLines = orderIds.length > 0 ? await eventsOf(tx, ofOrders(orderIds)) : [];
  return { events, lines: allLines.filter(({ byToken }) => !byToken), allLines, credits };
}

async function eventsOf(tx: Transaction, rows: Prisma.Sql): Promise<LedgerEvent[]> {
  const [{ events }] = await tx.$queryRaw<{ events: string }[]>`
    SELECT to_json(ARRAY(
      SELECT to_json(event) FROM (
        SELECT found.number, "userId", "itemId", type, "orderId", quantity, value, format > 1 AS "isMoney", "byToken",
          "requestId", "isLocal", round(1000 * date_part('epoch', "occurredAt")) AS "occurredMs",
          coalesce("parentNumber", item.number) AS item, "parentNumber" IS NOT NULL AS "isVariant"
        FROM (${rows}) found LEFT JOIN LATERAL (
          SELECT number, "parentNumber" FROM "Item" WHERE number = (
            SELECT coalesce("aliasOf", named.number) FROM "Item" named WHERE named.id = found."itemId") OFFSET 0) item ON true) event))::text AS events`;
  return JSON.parse(events);
}

/** The clicks before the scope on items that were bought within it. Each has its account as its user. */
async function readEarlierClicks(
  tx: Transaction,
  scope: Scope,
  events: LedgerEvent[],
  { types, windowMs }: Rules,
): Promise<Credit[]> {
  const wanted = events.filter(
    (event) => types.isPurchase(event) || types.of(event.type).countsAs === "CONVERSION",
  );
  const bought = groupBy(wanted, ({ userId }) => userId);
  const buyers = usersIn(scope).flatMap(({ userId, since }) => {
    const items = bought.get(userId)?.flatMap(({ item }) => item ?? []);
    return items ? { userId, since, items: [...new Set(items)] } : [];
  });
  if (buyers.length === 0) return [];
  return readCredits(
    tx,
    sql`SELECT found.* FROM json_to_recordset(${JSON.stringify(buyers)}::json) AS owner("userId" text, since timestamptz, items int[]),
      LATERAL (
        SELECT * FROM "Credit" WHERE "userId" = owner."userId" AND at < since AND at >= since - ${windowMs} * interval '1 ms'
          AND item = ANY(items) AND NOT "isPurchase" AND "clickedAt" = at OFFSET 0) found`,
  );
}
