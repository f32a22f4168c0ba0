// What each arm of a placement led to, and whether one of them is better than chance explains.

import { errorFunction } from "simple-statistics";
import type { Placement } from "../../store/config/placements.js";
import type { Database } from "../../store/database/database.js";
import { type ArmSums, type OutcomeSums, sumRequests } from "../../store/events/request-log.js";
import { type EventType, type EventTypes, listOtherTypeNames } from "../../store/events/types.js";

export interface Rate {
  value: number;
  low: number;
  high: number;
  /** How many independent requests would say as much. */
  effectiveCount: number;
}

export interface ArmReport {
  arm: string | null;
  users: number;
  requests: number;
  clicks: number;
  conversions: number;
  clickRate: Rate;
  conversionRate: Rate;
}

export interface PlacementReport {
  since: Date;
  arms: ArmReport[];
  clickWinner: string | null;
  conversionWinner: string | null;
}

const [alpha, z] = [0.05, 1.96];
/** With fewer, the normal approximation is not to be trusted. */
const [leastUsers, leastOutcomes] = [30, 10];
const none: OutcomeSums = { events: 0, y: 0, yy: 0, ny: 0 };
const unused = { users: 0, units: 0, n: 0, nn: 0, clicks: none, conversions: none };

export async function reportOn(
  db: Database,
  { id, definition, armsSince }: Placement,
  eventTypes: EventTypes,
  period: { since?: Date | null; until?: Date | null },
): Promise<PlacementReport> {
  const [since, until] = [period.since ?? armsSince, period.until ?? new Date(db.clock())];
  // A stored name may be another spelling of a built-in one.
  const types = [...eventTypes.byName.keys(), ...(await listOtherTypeNames(db))];
  const counting = (as: EventType["countsAs"]): string[] =>
    types.filter(
      (type) => as === (eventTypes.isReturn({ type }) ? "NOTHING" : eventTypes.of(type).countsAs),
    );
  const sums = await sumRequests(
    db,
    { placementId: id, since, until },
    { conversions: counting("CONVERSION"), nothing: counting("NOTHING") },
  );
  const names = new Set([
    ...(definition.arms ?? []).map(({ name }) => name),
    ...sums.map(({ arm }) => arm),
  ]);
  const all = Array.from(names, (arm) => sums.find((one) => one.arm === arm) ?? { ...unused, arm });
  return { since, ...judge(all) };
}

export function judge(sums: ArmSums[]): Omit<PlacementReport, "since"> {
  const arms = sums.map((one) => ({
    arm: one.arm,
    users: one.users,
    requests: one.n,
    clicks: one.clicks.events,
    conversions: one.conversions.events,
    clickRate: rateOf(one, one.clicks),
    conversionRate: rateOf(one, one.conversions),
  }));
  const rivals = arms.filter(({ arm, requests }) => arm !== null && requests > 0);
  return {
    arms,
    clickWinner: winnerOf(rivals, "clickRate"),
    conversionWinner: winnerOf(rivals, "conversionRate"),
  };
}

/**
 * Users are assigned, not requests, and one user's requests are alike. So the variance is taken
 * between users (the delta method), and Wilson's interval is that of the count which it amounts to.
 */
function rateOf({ units, n, nn }: ArmSums, { y, yy, ny }: OutcomeSums): Rate {
  if (n === 0) return { value: 0, low: 0, high: 1, effectiveCount: 0 };
  const value = y / n;
  const variance =
    ((yy - 2 * value * ny + value * value * nn) * units) / Math.max(1, units - 1) / (n * n);
  const count = variance > 1e-15 ? Math.min(n, (value * (1 - value)) / variance) : units;
  const middle = (value + (z * z) / (2 * count)) / (1 + (z * z) / count);
  const half =
    (z * Math.sqrt((value * (1 - value)) / count + (z * z) / (4 * count * count))) /
    (1 + (z * z) / count);
  return {
    value,
    low: Math.max(0, middle - half),
    high: Math.min(1, middle + half),
    effectiveCount: count,
  };
}

/** The best must beat each of the others. Any of k arms could come out best, so each test is one-sided at alpha / k. */
function winnerOf(arms: ArmReport[], goal: "clickRate" | "conversionRate"): string | null {
  const [best, ...others] = arms.toSorted((a, b) => b[goal].value - a[goal].value);
  const beats = (other: ArmReport): boolean => {
    const [a, b] = [best[goal], other[goal]];
    const outcomes = a.value * a.effectiveCount + b.value * b.effectiveCount;
    if (Math.min(best.users, other.users) < leastUsers || outcomes < leastOutcomes) return false;
    const pooled = outcomes / (a.effectiveCount + b.effectiveCount);
    const score =
      (a.value - b.value) /
      Math.sqrt(pooled * (1 - pooled) * (1 / a.effectiveCount + 1 / b.effectiveCount));
    return (1 - errorFunction(score / Math.SQRT2)) / 2 < alpha / arms.length;
  };
  return others.length > 0 && others.every(beats) ? best.arm : null;
}
