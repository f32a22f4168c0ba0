// How often watched experiments name a false winner, and how many users a true lift needs.
// Usage: npm run bench:experiments -- DATA_FOLDER [TESTS]. Its events.csv has a shop's order lines.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { mean, median, sampleVariance } from "simple-statistics";
import { Dice } from "../src/demo/dice.js";
import { groupBy } from "../src/group-by.js";
import { type Goal, goals, type Standing } from "../src/lists/reports/standings.js";
import { type DayOfUser, nothingDone } from "../src/store/ledger/arm-sums.js";
import { everyDay, type Scenario, shopping, simulate } from "./experiments/simulation.js";

type Line = Record<"user_id" | "timestamp" | "order_id" | "value", string>;

const [data, given = "1000"] = process.argv.slice(2);
if (!data) throw new Error("Give the folder that holds events.csv.");
const [tests, days] = [Number(given), 60];
const lines: Line[] = parse(readFileSync(join(data, "events.csv")), { columns: true });
const orders = Array.from(groupBy(lines, (line) => line.order_id).values(), (own) => ({
  userId: own[0].user_id,
  day: Math.floor(Date.parse(own[0].timestamp) / 86_400_000),
  value: own.reduce((sum, line) => sum + Number(line.value), 0),
})).sort((a, b) => a.day - b.day);

const mild = {
  clickRate: 0.1,
  buyRate: 0.2,
  returnRate: 0.15,
  orderValue: (dice: Dice): number => 20 * 5 ** dice.between(0, 1),
};
const real = { ...mild, orderValue: (dice: Dice): number => dice.pick(orders).value };
const percent = (share: number): string => `${(100 * share).toFixed(1)}%`.padStart(7);
const figureOf = {
  CLICKS: (arm: Standing) => arm.clickRate,
  CONVERSIONS: (arm: Standing) => arm.conversionRate,
  REVENUE: (arm: Standing) => arm.revenuePerUser,
};

/** The shop's own customers over a random 60 days, each with their real orders, and a few pages around each. */
function realCustomers(): Pick<Scenario, "arrivals" | "habits"> {
  const browsing = shopping(days, { ...mild, returnRate: 0 });
  let waiting: (typeof orders)[] = [];
  return {
    arrivals(dice): number[] {
      const start = Math.floor(
        dice.between(orders[0].day, orders[orders.length - 1].day - days + 2),
      );
      const within = orders
        .map((order) => ({ ...order, day: order.day - start }))
        .filter(({ day }) => day >= 0 && day < days);
      waiting = [...groupBy(within, ({ userId }) => userId).values()];
      return waiting.map(([first]) => first.day);
    },
    habits: (dice): DayOfUser[] =>
      Array.from(
        groupBy(waiting.pop() ?? [], ({ day }) => day),
        ([day, own]) => ({
          ...browsing(dice, day, 1)[0],
          spent: own.reduce((sum, { value }) => sum + value, 0),
        }),
      ),
  };
}

function falseWinners(): void {
  const visitors = { days, arrivals: everyDay(days, 100) };
  const kinds: Record<string, Omit<Scenario, "weights">> = {
    "mild spending": { ...visitors, habits: shopping(days, mild) },
    "the shop's order values": { ...visitors, habits: shopping(days, real) },
    "the shop's own customers": { days, ...realCustomers() },
    "order values, a crawler": {
      ...visitors,
      habits: shopping(days, real),
      bot: { ...nothingDone, lists: 5_000 },
    },
    "order values, a bot that buys": {
      ...visitors,
      habits: shopping(days, real),
      bot: { ...nothingDone, lists: 500, clicked: 500, converted: 500, spent: 168_000 },
    },
  };
  console.log(
    `Of ${tests} tests of equal arms, looked at daily, those that ever name a winner, and ever warn:`,
  );
  console.log(`${"".padEnd(44)} clicks  conv.  revenue  split`);
  for (const [name, kind] of Object.entries(kinds)) {
    for (const weights of [
      [1, 1],
      [1, 1, 1, 1],
      [9, 1],
    ]) {
      const dice = new Dice(1);
      const counts = [0, 0, 0, 0];
      for (let test = 0; test < tests; test++) {
        const seen = [false, false, false, false];
        for (const standings of simulate(dice, { ...kind, weights })) {
          for (const [at, goal] of goals.entries())
            seen[at] ||= standings.verdictOn(goal).winner !== null;
          seen[3] ||= standings.splitWarning !== null;
        }
        for (const [at, was] of seen.entries()) counts[at] += Number(was);
      }
      console.log(
        `${name}, ${weights.join(":")}`.padEnd(44) +
          counts.map((count) => percent(count / tests)).join(" "),
      );
    }
  }
}

/** Nobody comes back here, so the true figures are the same on every day. */
function missedTruths(): void {
  console.log("\nTests in which an interval of either arm ever misses the true figure:");
  for (const [name, shoppers] of Object.entries({
    "mild spending": mild,
    "the shop's order values": real,
  })) {
    const dice = new Dice(2);
    const habits = shopping(days, { ...shoppers, returnRate: 0 });
    const listsPerUser = mean(Array.from({ length: 1e6 }, () => habits(dice, 0, 1)[0].lists));
    const converts = shoppers.clickRate * shoppers.buyRate;
    const orderValue =
      shoppers === real ? mean(orders.map(({ value }) => value)) : 80 / Math.log(5);
    const truths = [shoppers.clickRate, converts, listsPerUser * converts * orderValue];
    const counts = [0, 0, 0];
    for (let test = 0; test < tests; test++) {
      const missed = [false, false, false];
      for (const standings of simulate(dice, {
        weights: [1, 1],
        days,
        arrivals: everyDay(days, 100),
        habits,
      })) {
        const arms = ["0", "1"].map((arm) => standings.of(arm));
        for (const [at, goal] of goals.entries())
          missed[at] ||= arms
            .map(figureOf[goal])
            .some(({ low, high }) => truths[at] < low || truths[at] > high);
      }
      for (const [at, was] of missed.entries()) counts[at] += Number(was);
    }
    console.log(name.padEnd(44) + counts.map((count) => percent(count / tests)).join(" "));
  }
}

/**
 * The users that a two-sided 5% test needs to find the lift 4 times in 5, if it looks once. For revenue
 * it may cap the top 1% of buyers too, if that needs fewer.
 */
function usersOfFixedTest(goal: Goal, habits: Scenario["habits"]): number {
  const dice = new Dice(3);
  const arms = [1, 1.1].map((factor) =>
    Array.from({ length: 2e6 }, () => habits(dice, 0, factor)[0]),
  );
  const usersFor = (
    top: (user: DayOfUser) => number,
    bottom: (user: DayOfUser) => number,
  ): number => {
    const [a, b] = arms.map((users) => {
      const [size, value] = [
        mean(users.map(bottom)),
        mean(users.map(top)) / mean(users.map(bottom)),
      ];
      return {
        value,
        variance: sampleVariance(users.map((user) => (top(user) - value * bottom(user)) / size)),
      };
    });
    return (2 * (1.96 + 0.8416) ** 2 * (a.variance + b.variance)) / (0.1 * a.value) ** 2;
  };
  if (goal !== "REVENUE")
    return usersFor(
      (user) => (goal === "CLICKS" ? user.clicked : user.converted),
      (user) => user.lists,
    );
  const spending = arms[0].flatMap(({ spent }) => spent || []).sort((a, b) => a - b);
  const caps = [Infinity, spending[Math.floor(0.99 * spending.length)]];
  return Math.min(
    ...caps.map((cap) =>
      usersFor(
        ({ spent }) => Math.min(spent, cap),
        () => 1,
      ),
    ),
  );
}

function usersNeeded(): void {
  console.log("\nThe users with which a lift of a tenth is found 4 times in 5:");
  const eager = { clickRate: 0.2, buyRate: 0.5, returnRate: 0 };
  for (const [goal, name, shoppers] of [
    ["CLICKS", "clicks", mild],
    ["CONVERSIONS", "conversions", mild],
    ["REVENUE", "revenue, mild spending", mild],
    ["REVENUE", "revenue, the shop's order values", real],
  ] as const) {
    const habits = shopping(days, { ...shoppers, ...eager });
    const fixed = usersOfFixedTest(goal, habits);
    const perDay = Math.round(fixed / 20);
    const dice = new Dice(4);
    const [foundOn, forecasts]: number[][] = [[], []];
    for (let test = 0; test < tests / 2; test++) {
      let day = 0;
      const scenario = {
        weights: [1, 1],
        days,
        arrivals: everyDay(days, perDay),
        habits,
        factor: 1.1,
      };
      foundOn[test] = Infinity;
      for (const standings of simulate(dice, scenario)) {
        const { winner, growthToFind } = standings.verdictOn(goal);
        if (++day === 7) forecasts.push(7 * (growthToFind(0.1) ?? Infinity));
        if (winner === "1") foundOn[test] = Math.min(foundOn[test], day);
      }
    }
    const day = foundOn.sort((a, b) => a - b)[Math.ceil(0.8 * foundOn.length) - 1];
    console.log(
      `${name.padEnd(36)} ${day * perDay} against ${Math.round(fixed)}: ${((day * perDay) / fixed).toFixed(2)} times. That is day ${day}, and on day 7 the report foresaw day ${Math.round(median(forecasts))}.`,
    );
  }
}

falseWinners();
missedTruths();
usersNeeded();
