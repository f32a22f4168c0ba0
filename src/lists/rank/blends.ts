// The fixed formulas that rank a list where no model's ranker can: before the first training, with a
// kind of model that has none, or for a kind of list that its events did not teach.

import type { Candidate, Evidence } from "./signal.js";
import { words } from "./signals/words.js";

/** Called once for each list. `own` is the score that a candidate's source gave it, or 0. */
export type Blend = (evidence: Evidence) => (candidate: Candidate, own: number) => number;

/** The places in `halfLivesDays` of a week and of a season. */
const [week, season] = [1, 3];
/** Chosen on a validation period of a wholesaler's orders. None of them is delicate. */
const weights = {
  bestCosine: 0.2,
  favorites: 1.5,
  own: 2,
  lastOrders: 0.2,
  looks: 0.2,
  demand: 0.03,
  trendPower: 0.7,
};
/** A glance at an item says this much of a regular's next order, against the same item in their cart. */
const glanceWeight = 0.1;
/** So many purchases at the shop's usual share of repeats are mixed into each item's. */
const priorPurchases = 20;

/** About how likely the item is to be the next one, or in the next order. */
export const likelihood: Blend = ({ shopper, counts, affinities }) => {
  const { withFocus, afterFocus, withFavorites } = affinities;
  const { usualPeople, totals } = counts;
  const usualRepeats = (totals.repeats + 1) / (totals.purchases + 10);
  const focusWeight = shopper.cart.length > 0 || shopper.favorites.length === 0 ? 1 : glanceWeight;
  return ({ item, slot }) => {
    const paired =
      withFocus.shareOf(slot) +
      weights.bestCosine * withFocus.bestCosineOf(slot) +
      afterFocus.shareOf(slot);
    let score = focusWeight * paired + weights.favorites * withFavorites.cosineOf(slot);
    const habit = shopper.habits.get(item);
    if (habit) {
      // In a shop where people rarely buy a thing twice, having bought it counts for little.
      const repeats =
        (counts.figures.repeatsAt(slot) + priorPurchases * usualRepeats) /
        (counts.figures.purchasesAt(slot) + priorPurchases);
      const share =
        habit.recent120 / (shopper.recentOrderCount + 1) + weights.lastOrders * habit.recentOrders;
      score += weights.own * share * Math.sqrt(usualRepeats * repeats);
      score += weights.looks * focusWeight * habit.recentLooks;
    }
    const demand = counts.figures.peopleAt(slot, week) / (usualPeople[week] + 1);
    const usual = counts.figures.peopleAt(slot, season) / (usualPeople[season] + 1);
    const trend = score === 0 ? 1 : ((demand + 0.02) / (usual + 0.02)) ** weights.trendPower;
    return score * trend + weights.demand * demand;
  };
};

/** How well the item could stand in for the given one: by its words, and by who looks at both. */
export const likeness: Blend = (evidence) => {
  const { counts, affinities } = evidence;
  const measure = words.prepare(evidence);
  const shared = new Float32Array(words.names.length);
  return (candidate, own) => {
    measure?.(candidate, shared.fill(0));
    const { slot } = candidate;
    const demand = counts.figures.peopleAt(slot, week) / (counts.usualPeople[week] + 1);
    // A title's BM25 score is about 20 for the same title.
    const alike = shared[0] + 0.25 * shared[2] + own / 20;
    return (
      alike +
      affinities.afterFocus.cosineOf(slot) +
      0.2 * affinities.withFocus.cosineOf(slot) +
      0.01 * Math.min(demand, 2)
    );
  };
};
