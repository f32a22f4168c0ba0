// The items that share the history's weightiest words. The decoder leads to what has had events, so
// this is how an item with few or none becomes a candidate.

import type { Source } from "../search.js";

const [count, termsFollowed] = [28, 16];

export const words: Source = {
  name: "shared words",
  shownAs: "COUNTS",
  find({ trained }, pool) {
    if (!trained) return undefined;
    const { terms, facts } = trained.profile.turnTo(trained.subject);
    const isOfHistory = (place: number): boolean => place % 2 === 1;
    const weightiest = terms.best(termsFollowed, isOfHistory);
    const holders = facts.holdersOf(weightiest.map((at) => [at >> 1, terms.values[at]]));
    return { items: holders.best(Math.max(count, pool.lacking), pool.isOpen) };
  },
};
