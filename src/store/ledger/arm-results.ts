// What the arms of some phases led to: from the sums for a whole phase, and for a part of one from
// its logged pages, since a user's squared terms cannot be cut at a moment.

import type { Phase } from "../config/phases.js";
import type { Database } from "../database/database.js";
import { Prisma } from "../generated/client.js";
import { accountOf } from "../users/identity.js";
import { type ArmSum, ArmSumChanges, type Doings, readArmSums } from "./arm-sums.js";
import { type Figures, sumByKey } from "./earnings.js";

const { sql } = Prisma;

export interface ArmResults {
  /** An arm stands once for each phase. Its name is empty for the pages that had none. */
  totals: (Figures & { arm: string })[];
  sums: ArmSum[];
}

export interface Part {
  phase: Phase;
  since: Date;
  until: Date;
  /** The day that its sums are booked on. */
  day: number;
}

/** `phases` are of one placement. */
export async function resultsOfPhases(db: Database, phases: Phase[]): Promise<ArmResults> {
  if (phases.length === 0) return { totals: [], sums: [] };
  const ids = phases.map(({ id }) => id);
  const scope = phases[0].placementId;
  const rows = await sumByKey(db, { scope, table: "arm", firstDay: 0, lastDay: 2 ** 30 });
  const totals = rows.flatMap(({ key, ...figures }) =>
    ids.includes(Number.parseInt(key, 10))
      ? { ...figures, arm: key.slice(key.indexOf(" ") + 1) }
      : [],
  );
  return { totals, sums: await readArmSums(db, ids) };
}

export async function resultsOfPart(
  db: Database,
  { phase, since, until, day }: Part,
): Promise<ArmResults> {
  const pages = sql`(
    SELECT *, ${accountOf(sql`page."userId"`)} AS account FROM "PlacementRequest" page
    WHERE "phaseId" = ${phase.id} AND "createdAt" BETWEEN ${since} AND ${until}) pages`;
  const totals = await db.prisma.$queryRaw<ArmResults["totals"]>`
    SELECT coalesce(arm, '') AS arm, count(*)::float8 AS lists, sum(clicks)::float8 AS clicks,
      sum(conversions)::float8 AS conversions,
      coalesce(sum((SELECT sum(revenue::numeric) FROM "Credit" WHERE conversions > 0 AND "requestId" = pages.id)), 0)::float8 AS revenue
    FROM ${pages} GROUP BY 1`;
  // Users who did the same are counted together, so that few rows come back.
  const alike = await db.prisma.$queryRaw<
    (Doings & { arm: string | null; isUser: boolean; count: number })[]
  >`
    SELECT arms[1] AS arm, account IS NOT NULL AS "isUser", cardinality(arms) AS lists, clicked, converted,
      cardinality(array_remove(arms, arms[1])) AS strays, coalesce((
        SELECT sum(revenue::numeric) FROM "Credit"
        WHERE "userId" = account AND at BETWEEN "firstAt" AND least(${until}::timestamptz, ${phase.endedAt}::timestamptz)), 0)::float8 AS spent,
      count(*)::int
    FROM (
      SELECT account, array_agg(arm ORDER BY "createdAt") AS arms, min("createdAt") AS "firstAt",
        count(*) FILTER (WHERE clicks > 0)::int AS clicked, count(*) FILTER (WHERE conversions > 0)::int AS converted
      FROM ${pages} GROUP BY account, CASE WHEN account IS NULL THEN id END) users
    GROUP BY 1, 2, 3, 4, 5, 6, 7`;
  const sums = new ArmSumChanges();
  for (const { arm, isUser, count, ...doings } of alike) {
    const days = [{ ...doings, day }];
    sums.add({ phaseId: phase.id, arm, userId: isUser ? "" : null, days }, count);
  }
  return { totals, sums: sums.rows };
}
