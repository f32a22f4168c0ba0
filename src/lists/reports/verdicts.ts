// Whether one arm of an experiment beats the others, and whether its users are split as was asked.

import type { Share } from "../../store/config/arms.js";
import type { Estimate, Interval } from "./estimates.js";
import { alpha, spreadOf } from "./sequential.js";

export interface Rival {
  name: string;
  users: number;
  estimate: Estimate;
}

export interface Verdict {
  winner: string | null;
  leader: string | null;
  runnerUp: string | null;
  /** The leader's value over the runner-up's, less 1. */
  lead: Interval | null;
  /** How many times the data so far it takes to find a lift of this share. Undefined with too little to tell. */
  growthToFind(lift: number): number | undefined;
}

/** With fewer, the normal curve is not to be trusted. */
const [leastUsers, leastOutcomes] = [30, 10];
/** A test finds a lift 4 times in 5 once it stands this many standard errors past the bound. */
const margin = 0.84;
/** A false alarm would cast doubt on a sound test, so it is rarer than a false winner. */
const splitRisk = 0.001;

interface Difference {
  value: number;
  /** Of both arms together. */
  mean: number;
  variance: number;
  half: number;
}

/** `isRate` says that a value is a share, whose variance follows from its mean. */
function differenceOf(a: Rival, b: Rival, risk: number, isRate: boolean): Difference | undefined {
  const [x, y] = [a.estimate, b.estimate];
  if (Math.min(a.users, b.users) < leastUsers || x.outcomes + y.outcomes < leastOutcomes)
    return undefined;
  const pooled = (name: "value" | "variance"): number =>
    (x[name] * x.count + y[name] * y.count) / (x.count + y.count);
  const mean = pooled("value");
  // A small arm that has missed the rare large values would look surer than it is.
  const shared = isRate ? mean * (1 - mean) : pooled("variance");
  const variance = Math.max(
    shared * (1 / x.count + 1 / y.count),
    x.variance / x.count + y.variance / y.count,
  );
  const half = spreadOf(mean, variance, risk) * Math.sqrt(variance);
  return { value: x.value - y.value, mean, variance, half };
}

/** The best must beat each of the others. Any of k arms could come out best, so each test is one-sided at alpha / k. */
export function verdictOn(rivals: Rival[], isRate: boolean): Verdict {
  const risk = (2 * alpha) / rivals.length;
  const [best, ...others] = rivals.toSorted((a, b) => b.estimate.value - a.estimate.value);
  const leads = others.map((other) => differenceOf(best, other, risk, isRate));
  const [next, lead] = [others.at(0), leads.at(0)];
  if (!next || !lead)
    return {
      winner: null,
      leader: null,
      runnerUp: null,
      lead: null,
      growthToFind: () => undefined,
    };
  const base = next.estimate.value;
  const { value, half } = lead;
  return {
    winner: leads.every((one) => one && one.value > one.half) ? best.name : null,
    leader: best.name,
    runnerUp: next.name,
    lead:
      base > 0
        ? { value: value / base, low: (value - half) / base, high: (value + half) / base }
        : null,
    growthToFind: (lift) => growthToFind(lead, lift, risk),
  };
}

function growthToFind({ value, mean, variance }: Difference, lift: number, risk: number): number {
  // A lead that is clearly larger than the lift will show sooner.
  const wanted = Math.max(lift * mean, value - 2 * Math.sqrt(variance));
  let growth = 1;
  // The bound hardly moves with the amount of data, so this settles in a few rounds.
  for (let round = 0; round < 5; round++)
    growth =
      (variance * (spreadOf(mean, variance / growth, risk) + margin) ** 2) / wanted ** 2 || 1;
  return growth;
}

/** Null unless some arm's share of the users is further from its weight than chance explains. */
export function splitWarningOf(shares: Share[], usersOf: (arm: string) => number): string | null {
  const weight = shares.reduce((sum, arm) => sum + arm.weight, 0);
  const users = shares.reduce((sum, { name }) => sum + usersOf(name), 0);
  const percent = (share: number): string => `${Number((100 * share).toPrecision(3))}%`;
  for (const arm of shares) {
    const [asked, found] = [arm.weight / weight, usersOf(arm.name) / users];
    const variance = (asked * (1 - asked)) / users;
    if (users * Math.min(asked, 1 - asked) < leastOutcomes) continue;
    const half = spreadOf(asked, variance, splitRisk / shares.length) * Math.sqrt(variance);
    if (Math.abs(found - asked) > half) {
      return `The arm "${arm.name}" has ${percent(found)} of the users, and should have ${percent(asked)}. Chance does not explain that, so the results may be wrong. Look for requests that fail in one arm, or user IDs that depend on it.`;
    }
  }
  return null;
}
