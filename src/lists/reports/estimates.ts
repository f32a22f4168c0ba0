// An arm's rates and its revenue per user, each with its variance. The user is the unit, since
// users are what is drawn, and one user's pages are alike.

import { addMoments, type Moments, noMoments } from "../../store/ledger/arm-sums.js";
import { spreadOf } from "./sequential.js";

export interface Interval {
  value: number;
  low: number;
  high: number;
}

export interface Estimate {
  value: number;
  /** How many independent observations would say as much. */
  count: number;
  /** Of one such observation. */
  variance: number;
  /** How many of those had the outcome. With few, no normal curve fits. */
  outcomes: number;
}

/** The sums over an arm's users, by the band of what they spent. */
export type Bands = Map<number, Moments>;

/** At most this share of the buyers have their spending capped, but always this many may. */
const [cappedShare, fewestCapped] = [0.01, 3];

export function totalOf(bands: Bands): Moments {
  const total = noMoments();
  // A band that everyone has left holds only rounding errors.
  for (const moments of bands.values()) if (moments.units > 0) addMoments(total, moments);
  return total;
}

/** The share of pages with the outcome. Its variance is by the delta method. */
export function rateOf(sums: Moments, outcome: "clicked" | "converted"): Estimate {
  const { units, weight, weightSquared } = sums;
  if (weight === 0) return { value: 0, count: 0, variance: 0, outcomes: 0 };
  const value = Math.min(1, Math.max(0, sums[outcome] / weight));
  const squares =
    sums[`${outcome}Squared`] - 2 * value * sums[`${outcome}Weight`] + value ** 2 * weightSquared;
  const ofValue = (squares * units) / Math.max(1, units - 1) / weight ** 2;
  const variance = value * (1 - value);
  const count = ofValue > 1e-15 && variance > 0 ? Math.min(weight, variance / ofValue) : units;
  return { value, count, variance, outcomes: value * count };
}

/** Wilson's interval, which stays sound for rates near 0. */
export function intervalOfRate({ value, count, variance }: Estimate, risk: number): Interval {
  if (count === 0) return { value, low: 0, high: 1 };
  const share = spreadOf(value, variance / count, risk) ** 2 / count;
  const middle = (value + share / 2) / (1 + share);
  const half = Math.sqrt(share * (variance + share / 4)) / (1 + share);
  return { value, low: Math.max(0, middle - half), high: Math.min(1, middle + half) };
}

/** The same for all arms, so that it favors none. Undefined while nobody has spent anything. */
export function spendingCapOf(arms: Bands[]): number | undefined {
  const buyers = arms.flatMap((bands) => [...bands].filter(([, sums]) => isBuyers(sums)));
  const count = buyers.reduce((sum, [, { users }]) => sum + users, 0);
  const mostAbove = Math.min(count / 2, Math.max(fewestCapped, cappedShare * count));
  let above = 0;
  for (const [band, { users }] of buyers.sort(([a], [b]) => b - a)) {
    above += users;
    if (above > mostAbove) return 2 ** band;
  }
  return undefined;
}

function isBuyers({ users, spent }: Moments): boolean {
  return users > 0 && spent > 0;
}

/** Per user. Someone who spent more than `cap` counts as having spent that. */
export function spendingOf(bands: Bands, cap = Infinity): Estimate {
  let [count, outcomes, sum, squares] = [0, 0, 0, 0];
  for (const [band, sums] of bands) {
    count += sums.users;
    if (!isBuyers(sums)) continue;
    outcomes += sums.users;
    sum += 2 ** band > cap ? sums.users * cap : sums.spent;
    squares += 2 ** band > cap ? sums.users * cap ** 2 : sums.spentSquared;
  }
  const value = count > 0 ? Number((sum / count).toPrecision(13)) : 0;
  const variance = Math.max(0, squares - count * value ** 2) / Math.max(1, count - 1);
  return { value, count, variance, outcomes };
}

/**
 * Spending has a long tail, and a sample that has missed it looks both low and sure. So the
 * interval is one of ratios, which reaches further up than down, and the variance is at least that
 * of all arms together.
 */
export function intervalOfSpending(own: Estimate, all: Estimate, risk: number): Interval {
  const { value, count } = own;
  if (count === 0) return { value, low: 0, high: 0 };
  // A single user shows no variance, and is taken to be as uncertain as they are large.
  const variance = (Math.max(own.variance, all.variance) || all.value ** 2) / count;
  const half = spreadOf(all.value, variance, risk) * Math.sqrt(variance);
  const stretch = value > 0 ? Math.min(half / value, 1) : 0;
  return { value, low: Math.max(0, value - half), high: value + half * (1 + stretch) };
}
