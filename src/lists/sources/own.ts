// What the shopper has bought or looked at. Most requests mask all of that as seen.

import { BestItems } from "../../engine/best-items.js";
import { isRanked, type Source } from "../search.js";

const leastCount = 60;

export const own: Source = {
  name: "the shopper's own past",
  shownAs: "COUNTS",
  find(search, { isOpen, count }) {
    if (!isRanked(search)) return undefined;
    const best = new BestItems(Math.max(leastCount, count));
    for (const [item, { recent120, recentOrders, recentLooks }] of search.shopper.habits) {
      const score = recent120 + recentOrders + 2 * recentLooks;
      if (score >= best.floor && isOpen(item)) best.offer(item, score);
    }
    return { items: best.items() };
  },
};
