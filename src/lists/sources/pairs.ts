// What goes with the items on the shopper's mind, and with those that they buy most, by the live counts.

import { isRanked, type Source } from "../search.js";

function pairsBy(
  name: string,
  affinity: "withFocus" | "afterFocus" | "withFavorites",
  leastCount: number,
): Source {
  return {
    name,
    shownAs: "COUNTS",
    find(search, { isOpen, count }) {
      if (!isRanked(search)) return undefined;
      const affinities = search.affinities.turnTo(search.shopper);
      return { items: affinities[affinity].best(Math.max(leastCount, count), isOpen) };
    },
  };
}

export const boughtWithFocus = pairsBy("orders with the same items", "withFocus", 40);
export const viewedAfterFocus = pairsBy("what others looked at next", "afterFocus", 16);
export const boughtWithFavorites = pairsBy(
  "orders with the shopper's usual items",
  "withFavorites",
  40,
);
