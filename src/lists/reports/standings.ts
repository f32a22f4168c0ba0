// How the arms stand, given the sums over their users.

import type { Share } from "../../store/config/arms.js";
import { type ArmSum, addMoments, noMoments } from "../../store/ledger/arm-sums.js";
import {
  type Bands,
  type Estimate,
  type Interval,
  intervalOfRate,
  intervalOfSpending,
  rateOf,
  spendingCapOf,
  spendingOf,
  totalOf,
} from "./estimates.js";
import { alpha } from "./sequential.js";
import { splitWarningOf, type Verdict, verdictOn } from "./verdicts.js";

export const goals = ["CLICKS", "CONVERSIONS", "REVENUE"] as const;
export type Goal = (typeof goals)[number];

export interface Standing {
  /** Null for the pages that had none. */
  arm: string | null;
  users: number;
  mixedUsers: number;
  clickRate: Interval;
  conversionRate: Interval;
  revenuePerUser: Interval;
  cappedRevenuePerUser: Interval;
}

export class Standings {
  /** By arm, and empty for none. */
  private readonly arms = new Map<string, Bands>();

  /** `shares` are the arms that are compared. */
  constructor(private readonly shares: Share[]) {}

  add(sums: Iterable<Omit<ArmSum, "phaseId" | "day">>): this {
    for (const row of sums) {
      const bands: Bands = this.arms.get(row.arm) ?? new Map();
      const moments = bands.get(row.band) ?? noMoments();
      addMoments(moments, row);
      this.arms.set(row.arm, bands.set(row.band, moments));
    }
    return this;
  }

  get spendingCap(): number | undefined {
    return spendingCapOf(this.shares.map(({ name }) => this.bandsOf(name)));
  }

  get splitWarning(): string | null {
    return splitWarningOf(this.shares, (arm) => totalOf(this.bandsOf(arm)).users);
  }

  /** The intervals of all arms hold together. */
  of(arm: string): Standing {
    const risk = alpha / Math.max(1, this.shares.length);
    const bands = this.bandsOf(arm);
    const total = totalOf(bands);
    const isRival = this.shares.some(({ name }) => name === arm);
    const all = isRival ? this.bandsOfRivals() : bands;
    const spending = (cap?: number): Interval =>
      intervalOfSpending(spendingOf(bands, cap), spendingOf(all, cap), risk);
    return {
      arm: arm || null,
      users: total.users,
      mixedUsers: total.mixed,
      clickRate: intervalOfRate(rateOf(total, "clicked"), risk),
      conversionRate: intervalOfRate(rateOf(total, "converted"), risk),
      revenuePerUser: spending(),
      cappedRevenuePerUser: spending(this.spendingCap),
    };
  }

  verdictOn(goal: Goal): Verdict {
    if (goal !== "REVENUE") {
      const outcome = goal === "CLICKS" ? "clicked" : "converted";
      return this.judge((bands) => rateOf(totalOf(bands), outcome), true);
    }
    const cap = this.spendingCap;
    const capped = this.judge((bands) => spendingOf(bands, cap), false);
    // The cap must not hide that another arm clearly earns more from the largest customers.
    const { winner } = this.judge((bands) => spendingOf(bands), false);
    return winner === null || winner === capped.winner ? capped : { ...capped, winner: null };
  }

  private judge(estimateOf: (bands: Bands) => Estimate, isRate: boolean): Verdict {
    const rivals = this.shares.map(({ name }) => {
      const bands = this.bandsOf(name);
      return { name, users: totalOf(bands).users, estimate: estimateOf(bands) };
    });
    return verdictOn(rivals, isRate);
  }

  private bandsOf(arm: string): Bands {
    return this.arms.get(arm) ?? new Map();
  }

  private bandsOfRivals(): Bands {
    const rows = this.shares.flatMap(({ name }) =>
      Array.from(this.bandsOf(name), ([band, moments]) => ({ ...moments, band, arm: "" })),
    );
    return new Standings([]).add(rows).bandsOf("");
  }
}
