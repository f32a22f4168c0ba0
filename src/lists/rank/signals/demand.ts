// How much a candidate is wanted in the shop now, and whether people buy it again.

import { halfLivesDays } from "../../../shop/counts/tally.js";
import { type Signal, signalOf } from "../signal.js";

/** So many purchases at the shop's usual share of repeats are mixed into each item's. */
const priorPurchases = 10;

export const demand: Signal = signalOf(
  [
    ...halfLivesDays.map((days) => `people against the leaders', half-life ${days} days`),
    "people, half-life 28 days",
    "share of purchases that are repeats",
    "days since anyone wanted it",
    "newness",
  ],
  ({ counts }) => {
    const { usualPeople, totals, figures } = counts;
    const usualRepeats = totals.repeats / (totals.purchases + 1);
    return ({ slot }, values) => {
      if (slot < 0) return;
      for (let at = 0; at < usualPeople.length; at++)
        values[at] = Math.log1p((30 * figures.peopleAt(slot, at)) / (usualPeople[at] + 1)) / 3;
      values[4] = Math.log1p(figures.peopleAt(slot, 2)) / 4;
      values[5] =
        (figures.repeatsAt(slot) + priorPurchases * usualRepeats) /
        (figures.purchasesAt(slot) + priorPurchases);
      values[6] = 1 / Math.sqrt(1 + figures.daysSinceLast(slot));
      values[7] = 1 / (1 + figures.daysSinceFirst(slot) / 14);
    };
  },
);
