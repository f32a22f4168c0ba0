// The list `popular`: the items that most people buy or look at, or that gain most.

import { BestItems, type ScoredItem } from "../../engine/best-items.js";
import { type Demand, demandIn } from "../../shop/counts/markets.js";
import { halfLivesDays } from "../../shop/counts/tally.js";
import type { OpenPool, Source } from "../search.js";

/** A rising item is looked for among this many of those that are most wanted today. */
const risingReach = 400;
/** So many people are added to each item's usual level, so that a jump from one to three is no news. */
const doubt = 3;
const [shortLife, longLife] = [0, 2];

export const leaders: Source = {
  name: "popularity",
  shownAs: "POPULAR",
  find({ counts, request: { by = "BOUGHT", days, options } }, pool) {
    if (days != null) return undefined;
    const demand = demandIn(counts, options?.market);
    const board = by === "VIEWED" ? "viewed" : counts.has("bought") ? "bought" : "liked";
    const all =
      by === "RISING"
        ? rising(demand, pool)
        : demand.best(board, pool.eligible.items, pool.masked, pool.count);
    const entries = all.filter(({ score }) => score > 0);
    return { items: entries.map(({ item }) => item), entries };
  },
};

/** A score is how far today's people exceed what the item's last weeks would predict, in standard deviations. */
function rising(demand: Demand, { eligible, masked, count }: OpenPool): ScoredItem[] {
  // What a steady item's short count is, as a share of its long one.
  const steadyShare =
    (1 - 0.5 ** (1 / halfLivesDays[longLife])) / (1 - 0.5 ** (1 / halfLivesDays[shortLife]));
  const best = new BestItems(count);
  for (const { item } of demand.best("today", eligible.items, masked, risingReach + count)) {
    const now = demand.peopleOf(item, shortLife);
    const expected = steadyShare * (demand.peopleOf(item, longLife) - now);
    best.offer(item, (now - expected) / Math.sqrt(expected + doubt));
  }
  return best.best();
}
