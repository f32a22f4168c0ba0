// Totals of all served pages by the minute: how many, how fast and how full.

import type { Database } from "../database/database.js";
import type { Traffic } from "../generated/client.js";

export type { Traffic };

export async function storeTraffic(db: Database, traffic: Traffic[]): Promise<void> {
  await db.prisma.$executeRaw`
    INSERT INTO "Traffic" AS t
    SELECT * FROM json_populate_recordset(NULL::"Traffic", ${JSON.stringify(traffic)}::json) ORDER BY minute, ms
    ON CONFLICT (minute, ms) DO UPDATE SET lists = t.lists + excluded.lists, asked = t.asked + excluded.asked,
      filled = t.filled + excluded.filled, popular = t.popular + excluded.popular`;
}

/** The traffic summed over steps of this length, in order. `minute` is the start of each step. */
export function sumTraffic(db: Database, since: Date, stepMinutes: number): Promise<Traffic[]> {
  return db.prisma.$queryRaw`
    SELECT date_bin(make_interval(mins => ${stepMinutes}), minute, ${since}) AS minute, ms, sum(lists)::float8 AS lists,
      sum(asked)::float8 AS asked, sum(filled)::float8 AS filled, sum(popular)::float8 AS popular
    FROM "Traffic" WHERE minute >= ${since} GROUP BY 1, 2 ORDER BY 1, 2`;
}
