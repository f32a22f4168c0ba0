// Deletes the logged pages, and what else tells of single users, once they are old. The sums stay.

import type { Database } from "../database/database.js";
import { Prisma } from "../generated/client.js";
import { dayMs } from "./days.js";
import { keptDays } from "./settings.js";

const { sql } = Prisma;

/** Deletes a limited number of rows. False once nothing is left to delete. */
export async function deleteOldPages(db: Database): Promise<boolean> {
  const before = new Date(db.clock() - keptDays * dayMs);
  const running = sql`SELECT id FROM "Phase" WHERE "endedAt" IS NULL AND jsonb_array_length(arms) > 1`;
  const conditions = {
    PlacementRequest: sql`"createdAt" < ${before} AND "isCounted"`,
    Participant: sql`"lastDay" < ${Math.floor(before.getTime() / dayMs) - 1} AND "phaseId" NOT IN (${running})`,
    EarlyEvent: sql`"createdAt" < now() - interval '1 day'`,
    Traffic: sql`minute < ${before}`,
  };
  let count = 0;
  for (const [name, condition] of Object.entries(conditions)) {
    const table = Prisma.raw(`"${name}"`);
    count += await db.prisma.$executeRaw`
      DELETE FROM ${table} WHERE ctid = ANY(ARRAY(SELECT ctid FROM ${table} WHERE ${condition} LIMIT 2000))`;
  }
  return count > 0;
}
