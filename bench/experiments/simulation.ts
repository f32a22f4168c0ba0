// Runs invented experiments through the code that keeps the arms' sums and judges them.

import type { Dice } from "../../src/demo/dice.js";
import { groupBy } from "../../src/group-by.js";
import { Standings } from "../../src/lists/reports/standings.js";
import {
  type ArmSum,
  ArmSumChanges,
  type DayOfUser,
  nothingDone,
} from "../../src/store/ledger/arm-sums.js";

/** All that one user will do, given the day of their first visit and how much better their arm is. */
export type Habits = (dice: Dice, firstDay: number, factor: number) => DayOfUser[];

export interface Scenario {
  weights: number[];
  days: number;
  /** The first days of all its users. */
  arrivals(dice: Dice): number[];
  habits: Habits;
  /** By how much the last arm is better. */
  factor?: number;
  /** One more user, who comes every day. */
  bot?: Omit<DayOfUser, "day">;
}

export interface Shoppers {
  clickRate: number;
  /** Of a page that had a click. */
  buyRate: number;
  /** The chance that someone comes back on any later day, for the fifth who ever do. */
  returnRate: number;
  orderValue(dice: Dice): number;
}

export function everyDay(days: number, users: number): () => number[] {
  return () => Array.from({ length: days * users }, (_, at) => Math.floor(at / users));
}

/** People differ widely in how much they look and click, so one person's pages are far from independent. */
export function shopping(days: number, shoppers: Shoppers): Habits {
  const { clickRate, buyRate, returnRate, orderValue } = shoppers;
  return (dice, firstDay, factor) => {
    const ownRate = factor * clickRate * (dice.chance(0.2) ? 3 : 0.5);
    const comesBack = returnRate > 0 && dice.chance(0.2);
    const visits: DayOfUser[] = [];
    for (let day = firstDay; day < days; ) {
      const visit = { ...nothingDone, day, lists: Math.ceil(8 * dice.between(0.01, 1) ** 3) };
      for (let page = 0; page < visit.lists; page++) {
        if (!dice.chance(ownRate)) continue;
        visit.clicked++;
        if (!dice.chance(buyRate)) continue;
        visit.converted++;
        visit.spent += orderValue(dice);
      }
      visits.push(visit);
      day += comesBack ? Math.ceil(Math.log(dice.between(0, 1)) / Math.log(1 - returnRate)) : days;
    }
    return visits;
  };
}

/** Gives the standings at the end of each day. It is one object, which changes. */
export function* simulate(dice: Dice, scenario: Scenario): Generator<Standings> {
  const { weights, days, arrivals, habits, factor = 1, bot } = scenario;
  const lots = weights.flatMap((weight, at) => Array(weight).fill(at));
  const sums = new ArmSumChanges();
  const add = (arm: number, visits: DayOfUser[]): void =>
    sums.add({ phaseId: 1, arm: String(arm), userId: "someone", days: visits }, 1);
  for (const firstDay of arrivals(dice)) {
    const arm = dice.pick(lots);
    add(arm, habits(dice, firstDay, arm === weights.length - 1 ? factor : 1));
  }
  if (bot)
    add(
      dice.pick(lots),
      Array.from({ length: days }, (_, day) => ({ ...bot, day })),
    );
  const byDay: Map<number, ArmSum[]> = groupBy(sums.rows, ({ day }) => day);
  const standings = new Standings(weights.map((weight, at) => ({ name: String(at), weight })));
  for (let day = 0; day < days; day++) yield standings.add(byDay.get(day) ?? []);
}
