// The log of served pages: a row for each page of a placement, for its experiments, and totals of
// all pages by the minute.

import type { Database } from "../database/database.js";
import { type PlacementRequest, Prisma, type Traffic } from "../generated/client.js";
import { erasureTimeOf } from "../users/identity.js";

export type { PlacementRequest, Traffic };

const keptDays = 90;

export async function storeRequests(
  db: Database,
  requests: PlacementRequest[],
  traffic: Traffic[],
): Promise<void> {
  await db.prisma.$executeRaw`
    WITH requests AS (
      INSERT INTO "PlacementRequest"
      SELECT * FROM json_populate_recordset(NULL::"PlacementRequest", ${JSON.stringify(requests)}::json) given
      WHERE ("createdAt" <= ${erasureTimeOf(Prisma.sql`given."userId"`)}) IS NOT TRUE ON CONFLICT DO NOTHING)
    INSERT INTO "Traffic" AS t
    SELECT * FROM json_populate_recordset(NULL::"Traffic", ${JSON.stringify(traffic)}::json) ORDER BY minute, ms
    ON CONFLICT (minute, ms) DO UPDATE SET lists = t.lists + excluded.lists, asked = t.asked + excluded.asked,
      filled = t.filled + excluded.filled, popular = t.popular + excluded.popular`;
}

/** Deletes a limited number of old rows. False once nothing is left to delete. */
export async function deleteOldRequests(db: Database): Promise<boolean> {
  const before = new Date(db.clock() - keptDays * 86_400_000);
  let count = 0;
  for (const [table, column] of [
    ["PlacementRequest", "createdAt"],
    ["Response", "createdAt"],
    ["Traffic", "minute"],
  ]) {
    const { rowCount } = await db.pool.query(
      `DELETE FROM "${table}" WHERE ctid = ANY(ARRAY(SELECT ctid FROM "${table}" WHERE "${column}" < $1 LIMIT 2000))`,
      [before],
    );
    count += rowCount ?? 0;
  }
  return count > 0;
}

/** Over the users of an arm: n is a user's requests, and y those of them that had the outcome. */
export interface OutcomeSums {
  events: number;
  y: number;
  yy: number;
  ny: number;
}

export interface ArmSums {
  arm: string | null;
  users: number;
  /** Each request with no user counts as a user of its own. */
  units: number;
  n: number;
  nn: number;
  clicks: OutcomeSums;
  conversions: OutcomeSums;
}

export function sumRequests(
  db: Database,
  { placementId, since, until }: { placementId: string; since: Date; until: Date },
  types: { conversions: string[]; nothing: string[] },
): Promise<ArmSums[]> {
  const outcome = (name: string): Prisma.Sql =>
    Prisma.raw(
      `json_build_object('events', sum(${name}), 'y', sum(${name}_y), 'yy', sum(${name}_y * ${name}_y), 'ny', sum(n * ${name}_y))`,
    );
  return db.prisma.$queryRaw`
    SELECT arm, count("userId")::float8 AS users, count(*)::float8 AS units, sum(n)::float8 AS n, sum(n * n)::float8 AS nn,
      ${outcome("clicks")} AS clicks, ${outcome("conversions")} AS conversions
    FROM (
      SELECT arm, "userId", count(*) AS n, sum(clicks) AS clicks, sum(conversions) AS conversions,
        count(*) FILTER (WHERE clicks > 0) AS clicks_y, count(*) FILTER (WHERE conversions > 0) AS conversions_y
      FROM "PlacementRequest" r, LATERAL (
        SELECT coalesce(sum(count) FILTER (WHERE type <> ALL(${[...types.conversions, ...types.nothing]}::text[])), 0) AS clicks,
          coalesce(sum(count) FILTER (WHERE type = ANY(${types.conversions}::text[])), 0) AS conversions
        FROM "Response" WHERE "requestId" = r.id) responses
      WHERE "placementId" = ${placementId} AND r."createdAt" >= ${since} AND r."createdAt" <= ${until}
      GROUP BY arm, "userId", CASE WHEN "userId" IS NULL THEN id END) per_user
    GROUP BY arm`;
}

/** The traffic summed over steps of this length, in order. `minute` is the start of each step. */
export function sumTraffic(db: Database, since: Date, stepMinutes: number): Promise<Traffic[]> {
  return db.prisma.$queryRaw`
    SELECT date_bin(make_interval(mins => ${stepMinutes}), minute, ${since}) AS minute, ms, sum(lists)::float8 AS lists,
      sum(asked)::float8 AS asked, sum(filled)::float8 AS filled, sum(popular)::float8 AS popular
    FROM "Traffic" WHERE minute >= ${since} GROUP BY 1, 2 ORDER BY 1, 2`;
}
