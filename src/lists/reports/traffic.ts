// Traffic, latency and fill over time, of all servers together.

import type { Database } from "../../store/database/database.js";
import { sumTraffic, type Traffic } from "../../store/events/traffic.js";

export interface TrafficPoint {
  start: Date;
  lists: number;
  medianMs: number | null;
  p99Ms: number | null;
  fill: number | null;
  popularShare: number | null;
}

const steps = 60;

/** Sixty steps that end now, and their total. */
export async function trafficOf(
  db: Database,
  hours: number,
): Promise<{ total: TrafficPoint; steps: TrafficPoint[] }> {
  const stepMs = hours * 60_000;
  const sinceMs = (Math.floor(db.clock() / stepMs) + 1 - steps) * stepMs;
  const rows = await sumTraffic(db, new Date(sinceMs), hours);
  return {
    total: pointOf(sinceMs, rows),
    steps: Array.from({ length: steps }, (_, step) => {
      const startMs = sinceMs + step * stepMs;
      const own = rows.filter(({ minute }) => minute.getTime() === startMs);
      return pointOf(startMs, own);
    }),
  };
}

function pointOf(startMs: number, rows: Traffic[]): TrafficPoint {
  const [lists, asked, filled, popular] = (["lists", "asked", "filled", "popular"] as const).map(
    (name) => rows.reduce((sum, row) => sum + row[name], 0),
  );
  const upTo = (share: number): number | null => {
    let count = 0;
    for (const row of rows.toSorted((a, b) => a.ms - b.ms)) {
      count += row.lists;
      if (count >= share * lists) return row.ms;
    }
    return null;
  };
  return {
    start: new Date(startMs),
    lists,
    medianMs: upTo(0.5),
    p99Ms: upTo(0.99),
    fill: asked ? filled / asked : null,
    popularShare: filled ? popular / filled : null,
  };
}
