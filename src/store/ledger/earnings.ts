// The sums that reports of earnings read: by day, for the shop and for each placement.

import type { Database, Transaction } from "../database/database.js";
import { Prisma } from "../generated/client.js";
import type { Credit } from "./attribution.js";
import type { Origin, Shown } from "./pages.js";

/** "sales" has all of the shop's purchases. The others have only what pages led to. */
export type EarningTable = "total" | "placement" | "arm" | "position" | "source" | "item" | "sales";

export interface Figures {
  /** In the tables of positions and sources, how many items were shown. */
  lists: number;
  clicks: number;
  conversions: number;
  revenue: number;
}

type Change = Omit<Figures, "revenue"> & { revenueMicros: bigint };
type Row = Change & { scope: string; table: EarningTable; day: number; key: string };

/** Later positions count as this one, so that an endless feed does not make a report slow. */
export const lastPosition = 50;
export const wholeShop = "";

/** What one transaction adds to the sums, and takes off them. */
export class EarningChanges {
  private readonly rows = new Map<string, Row>();

  addPage(page: Shown, sign: 1 | -1): void {
    const { day, offset, sources, clicks, conversions } = page;
    // Only a page that an upgrade brought has responses that no credit stands for.
    const change = { lists: sign, clicks: sign * clicks, conversions: sign * conversions };
    for (const row of this.totalsOf(page, day)) add(row, change);
    for (const scope of scopesOf(page)) {
      for (const [at, source] of [...(sources ?? "")].entries()) {
        this.row(scope, "position", day, positionKey(offset + at + 1)).lists += sign;
        this.row(scope, "source", day, source).lists += sign;
      }
    }
  }

  addCredit({ day, item, outcome, isPurchase, revenue, place }: Credit, sign: 1 | -1): void {
    const change = {
      clicks: outcome === "CLICK" ? sign : 0,
      conversions: outcome === "CONVERSION" ? sign : 0,
      revenueMicros: BigInt(sign * Math.round(revenue * 1e6)),
    };
    if (isPurchase) add(this.row(wholeShop, "sales", day, ""), change);
    if (!place) return;
    const { position, source } = place;
    for (const row of this.totalsOf(place, day)) add(row, change);
    for (const scope of scopesOf(place)) {
      if (position !== null) add(this.row(scope, "position", day, positionKey(position)), change);
      if (source !== null) add(this.row(scope, "source", day, source), change);
      if (item !== null && (isPurchase || outcome === "CONVERSION"))
        add(this.row(scope, "item", day, String(item)), change);
    }
  }

  async write(tx: Transaction): Promise<void> {
    const rows = [...this.rows.values()]
      .filter((row) => row.lists || row.clicks || row.conversions || row.revenueMicros)
      .map((row) => ({ ...row, revenueMicros: String(row.revenueMicros) }));
    if (rows.length === 0) return;
    await tx.$executeRaw`
      INSERT INTO "Earning" AS e SELECT * FROM json_populate_recordset(NULL::"Earning", ${JSON.stringify(rows)}::json)
      ON CONFLICT (scope, "table", day, key) DO UPDATE SET lists = e.lists + excluded.lists,
        clicks = e.clicks + excluded.clicks, conversions = e.conversions + excluded.conversions,
        "revenueMicros" = e."revenueMicros" + excluded."revenueMicros"`;
  }

  private totalsOf(origin: Origin, day: number): Row[] {
    const { placementId, phaseId, arm } = origin;
    const rows = scopesOf(origin).map((scope) => this.row(scope, "total", day, ""));
    rows.push(this.row(wholeShop, "placement", day, placementId ?? ""));
    if (placementId !== null && phaseId !== null)
      rows.push(this.row(placementId, "arm", day, `${phaseId} ${arm ?? ""}`));
    return rows;
  }

  private row(scope: string, table: EarningTable, day: number, key: string): Row {
    const name = `${scope}\0${table}\0${day}\0${key}`;
    let row = this.rows.get(name);
    if (!row) {
      row = { scope, table, day, key, lists: 0, clicks: 0, conversions: 0, revenueMicros: 0n };
      this.rows.set(name, row);
    }
    return row;
  }
}

function scopesOf({ placementId }: Origin): string[] {
  return placementId === null ? [wholeShop] : [wholeShop, placementId];
}

function positionKey(position: number): string {
  return String(Math.min(position, lastPosition));
}

function add(row: Row, change: Partial<Change>): void {
  row.lists += change.lists ?? 0;
  row.clicks += change.clicks ?? 0;
  row.conversions += change.conversions ?? 0;
  row.revenueMicros += change.revenueMicros ?? 0n;
}

export interface EarningRange {
  scope: string;
  table: EarningTable;
  /** Both included. */
  firstDay: number;
  lastDay: number;
}

const figures = Prisma.sql`sum(lists)::float8 AS lists, sum(clicks)::float8 AS clicks,
  sum(conversions)::float8 AS conversions, (sum("revenueMicros") / 1000000)::float8 AS revenue`;

function rowsIn({ scope, table, firstDay, lastDay }: EarningRange): Prisma.Sql {
  return Prisma.sql`"Earning" WHERE scope = ${scope} AND "table" = ${table} AND day BETWEEN ${firstDay} AND ${lastDay}`;
}

export function sumByDay(
  db: Database,
  range: EarningRange,
): Promise<(Figures & { day: number })[]> {
  return db.prisma.$queryRaw`SELECT day, ${figures} FROM ${rowsIn(range)} GROUP BY 1 ORDER BY 1`;
}

/** The highest revenue first. Keys of which all has been taken off again are left out. */
export function sumByKey(
  db: Database,
  range: EarningRange,
  most: number | null = null,
): Promise<(Figures & { key: string })[]> {
  return db.prisma.$queryRaw`
    SELECT * FROM (SELECT key, ${figures} FROM ${rowsIn(range)} GROUP BY 1) sums
    WHERE (lists, clicks, conversions, revenue) <> (0, 0, 0, 0) ORDER BY revenue DESC, lists DESC, key LIMIT ${most}::int`;
}
