// Reads and writes credits.

import type { Transaction } from "../database/database.js";
import { Prisma } from "../generated/client.js";
import type { Credit } from "./attribution.js";

const { sql } = Prisma;

/** `rows` is a SELECT of rows of "Credit". */
export async function readCredits(tx: Transaction, rows: Prisma.Sql): Promise<Credit[]> {
  const ms = (column: string): Prisma.Sql =>
    Prisma.raw(`round(1000 * date_part('epoch', ${column}))`);
  const [{ credits }] = await tx.$queryRaw<{ credits: string }[]>`
    SELECT to_json(ARRAY(
      SELECT to_json(credit) FROM (
        SELECT number, "userId", ${ms("at")} AS "atMs", day, item, outcome, "isPurchase", revenue,
          CASE WHEN "requestId" IS NOT NULL THEN json_build_object('requestId', "requestId", 'placementId', "placementId",
            'phaseId', "phaseId", 'arm', arm, 'position', position, 'source', source) END AS place,
          ${ms('"clickedAt"')} AS "clickedMs"
        FROM (${rows}) found) credit))::text AS credits`;
  return JSON.parse(credits);
}

export function creditsNumbered(numbers: number[]): Prisma.Sql {
  return sql`SELECT * FROM "Credit" WHERE number = ANY(${`{${numbers.join()}}`}::text::bigint[])`;
}

export async function writeCredits(
  tx: Transaction,
  removed: Credit[],
  added: Credit[],
): Promise<void> {
  if (removed.length > 0) {
    const numbers = `{${removed.map(({ number }) => number).join()}}`;
    await tx.$executeRaw`DELETE FROM "Credit" WHERE number = ANY(${numbers}::text::bigint[])`;
  }
  if (added.length === 0) return;
  const rows = added.map(({ atMs, clickedMs, place, ...rest }) => ({
    ...rest,
    ...place,
    at: new Date(atMs),
    clickedAt: clickedMs === null ? null : new Date(clickedMs),
  }));
  await tx.$executeRaw`
    INSERT INTO "Credit" SELECT * FROM json_populate_recordset(NULL::"Credit", ${JSON.stringify(rows)}::json)`;
}
