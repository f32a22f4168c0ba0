// Small runs of the simulations in bench/experiments.ts.

import { expect, test } from "vitest";
import { everyDay, shopping, simulate } from "../../../bench/experiments/simulation.js";
import { Dice } from "../../../src/demo/dice.js";
import { goals, Standings } from "../../../src/lists/reports/standings.js";
import { ArmSumChanges, nothingDone } from "../../../src/store/ledger/arm-sums.js";

const days = 30;
const orderValue = (dice) => 10 / dice.between(0.0001, 1) ** 0.7;
const habits = shopping(days, { clickRate: 0.15, buyRate: 0.4, returnRate: 0.2, orderValue });
const usual = { weights: [1, 1], days, arrivals: everyDay(days, 20), habits };

/** For each goal, the share of the tests in which this arm, or any, was ever named. */
function winnersOf(scenario, tests, arm) {
  const dice = new Dice(1);
  const runs = Array.from({ length: tests }, () =>
    Array.from(simulate(dice, scenario), (standings) =>
      goals.map((goal) => standings.verdictOn(goal).winner),
    ),
  );
  return goals.map(
    (_, at) =>
      runs.filter((looks) => looks.some((look) => look[at] && look[at] === (arm ?? look[at])))
        .length / tests,
  );
}

function standingsOf(arms) {
  const sums = new ArmSumChanges();
  for (const [arm, groups] of Object.entries(arms))
    for (const [count, doings] of groups)
      sums.add(
        {
          phaseId: 1,
          arm,
          userId: "someone",
          days: [{ ...nothingDone, day: 0, lists: 1, ...doings }],
        },
        count,
      );
  return new Standings(Object.keys(arms).map((name) => ({ name, weight: 1 }))).add(sums.rows);
}

test.each([
  ["two arms", {}],
  ["four arms", { weights: [1, 1, 1, 1] }],
  ["a crawler", { bot: { ...nothingDone, lists: 5000 } }],
])("equal arms that are looked at daily seldom name a winner: %s", (_, more) => {
  expect(Math.max(...winnersOf({ ...usual, ...more }, 200))).toBeLessThanOrEqual(0.05);
});

test("a clearly better arm is named, for every goal", () => {
  const scenario = { ...usual, arrivals: everyDay(days, 200), factor: 1.8 };
  expect(winnersOf(scenario, 10, "1")).toEqual([1, 1, 1]);
});

test("one huge order neither wins an experiment nor keeps the better arm from winning", () => {
  const plain = [
    [1800, {}],
    [200, { spent: 50 }],
  ];
  const whale = [...plain, [1, { spent: 168_000 }]];
  const better = [
    [1600, {}],
    [400, { spent: 50 }],
  ];
  expect(standingsOf({ plain, whale }).verdictOn("REVENUE").winner).toBe(null);
  const standings = standingsOf({ better, whale });
  expect([standings.verdictOn("REVENUE").winner, standings.spendingCap]).toEqual(["better", 64]);
  expect(standings.of("whale").revenuePerUser.value).toBeCloseTo(178_000 / 2001);
});

test("the cap does not name an arm that clearly earns less", () => {
  const many = [
    [70_000, {}],
    [30_000, { spent: 60 }],
  ];
  const large = [
    [72_000, {}],
    [27_800, { spent: 60 }],
    [200, { spent: 10_000 }],
  ];
  const { leader, winner } = standingsOf({ many, large }).verdictOn("REVENUE");
  expect([leader, winner]).toEqual(["many", null]);
});

test("a split that chance does not explain is warned of", () => {
  const warningFor = (users) => standingsOf({ a: [[5000, {}]], b: [[users, {}]] }).splitWarning;
  expect(warningFor(4800)).toBe(null);
  expect(warningFor(4300)).toMatch(/^The arm "a" has 53.8% of the users, and should have 50%\./);
});
