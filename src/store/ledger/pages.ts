// The logged pages, as the ledger reads and writes them.

import type { Database, Transaction } from "../database/database.js";
import { Prisma } from "../generated/client.js";
import { accountOf, erasureTimeOf } from "../users/identity.js";

const { sql } = Prisma;

/** The letter that a logged page has for each source that an edge can name. */
export const sourceLetters = { MODEL: "M", COUNTS: "C", POPULAR: "P", PINNED: "I", ORDERED: "O" };
export type SourceName = keyof typeof sourceLetters;

export function sourceNamed(letter: string): SourceName {
  return Object.entries(sourceLetters).find(([, one]) => one === letter)?.[0] as SourceName;
}

/** What sums are kept by, for the page as a whole. */
export interface Origin {
  placementId: string | null;
  phaseId: number | null;
  arm: string | null;
}

export interface NewPage extends Origin {
  id: string;
  userId: string | null;
  createdMs: number;
  offset: number;
  /** Both are null for a page that was logged before format 4. */
  items: number[] | null;
  sources: string | null;
}

/** Its user is the account, if a guest has been merged into one since. */
export interface Shown extends NewPage {
  day: number;
  clicks: number;
  conversions: number;
}

export interface Place extends Origin {
  requestId: string;
  /** In the feed, from 1. */
  position: number | null;
  source: string | null;
}

/** Undefined if the page does not hold the item. */
export function placeOn(page: Shown, item: number | null): Place | undefined {
  const { id: requestId, placementId, phaseId, arm, items, sources, offset } = page;
  const origin = { requestId, placementId, phaseId, arm };
  if (items === null) return { ...origin, position: null, source: null };
  const at = items.indexOf(item ?? -1);
  return at < 0
    ? undefined
    : { ...origin, position: offset + at + 1, source: sources?.[at] ?? null };
}

/** Runs a statement on "PlacementRequest" that ends in RETURNING or is a SELECT, and gives its pages. */
async function pagesOf(tx: Transaction, statement: Prisma.Sql): Promise<Shown[]> {
  const [{ pages }] = await tx.$queryRaw<{ pages: string }[]>`
    WITH pages AS (${statement})
    SELECT to_json(ARRAY(
      SELECT to_json(page) FROM (
        SELECT id, "placementId", "phaseId", arm, ${accountOf(sql`pages."userId"`)} AS "userId", day, "offset", items,
          sources, clicks, conversions, round(1000 * date_part('epoch', "createdAt")) AS "createdMs"
        FROM pages) page))::text AS pages`;
  return JSON.parse(pages);
}

export async function findPages(tx: Transaction, ids: string[]): Promise<Shown[]> {
  if (ids.length === 0) return [];
  return pagesOf(tx, sql`SELECT * FROM "PlacementRequest" WHERE id = ANY(${ids}::text[])`);
}

/** Gives those that were new, and not of a user who has been erased since. */
export async function insertPages(
  tx: Transaction,
  pages: (NewPage & { day: number })[],
): Promise<Shown[]> {
  const [{ accounts }] = await tx.$queryRaw<{ accounts: string }[]>`
    WITH pages AS (
      INSERT INTO "PlacementRequest" (id, "placementId", "phaseId", arm, "userId", "createdAt", day, "offset", items,
        sources, "isCounted")
      SELECT id, "placementId", "phaseId", arm, "userId", to_timestamp("createdMs" / 1000), day, "offset", items,
        sources, true
      FROM json_to_recordset(${JSON.stringify(pages)}::json) AS given(id text, "placementId" text, "phaseId" int, arm text,
        "userId" text, "createdMs" float8, day int, "offset" int, items int[], sources text)
      WHERE (to_timestamp("createdMs" / 1000) <= ${erasureTimeOf(sql`given."userId"`)}) IS NOT TRUE
      ON CONFLICT DO NOTHING RETURNING id, "userId")
    SELECT coalesce(json_object_agg(id, ${accountOf(sql`pages."userId"`)}), '{}')::text AS accounts FROM pages`;
  const byId: Record<string, string | null> = JSON.parse(accounts);
  return pages
    .filter(({ id }) => id in byId)
    .map((page) => ({ ...page, userId: byId[page.id], clicks: 0, conversions: 0 }));
}

/** The oldest of the pages that an upgrade left for the ledger to count. */
export function takeUncountedPages(
  tx: Transaction,
  most: number,
  timeZone: string,
): Promise<Shown[]> {
  return pagesOf(
    tx,
    sql`UPDATE "PlacementRequest" SET "isCounted" = true, day = ("createdAt" AT TIME ZONE ${timeZone})::date - date '1970-01-01'
      WHERE id = ANY(ARRAY(SELECT id FROM "PlacementRequest" WHERE NOT "isCounted" ORDER BY "createdAt", id LIMIT ${most}))
      RETURNING *`,
  );
}

/** Adds to the pages' counts, and gives the pages as they are then. */
export async function addResponses(
  tx: Transaction,
  changes: Pick<Shown, "id" | "clicks" | "conversions">[],
): Promise<Shown[]> {
  if (changes.length === 0) return [];
  return pagesOf(
    tx,
    sql`UPDATE "PlacementRequest" page
      SET clicks = page.clicks + given.clicks, conversions = page.conversions + given.conversions
      FROM json_to_recordset(${JSON.stringify(changes)}::json) AS given(id text, clicks int, conversions int)
      WHERE page.id = ANY(${changes.map(({ id }) => id)}::text[]) AND page.id = given.id RETURNING page.*`,
  );
}

/** Gives those that the sums hold. */
export async function deletePagesOf(tx: Transaction, userIds: string[]): Promise<Shown[]> {
  const deletion = sql`DELETE FROM "PlacementRequest" WHERE "userId" = ANY(${userIds}::text[])`;
  await tx.$executeRaw`${deletion} AND NOT "isCounted"`;
  return pagesOf(tx, sql`${deletion} RETURNING *`);
}

export async function hasLoggedPages(db: Database): Promise<boolean> {
  return (await db.prisma.ledger.findFirstOrThrow()).since !== null;
}
