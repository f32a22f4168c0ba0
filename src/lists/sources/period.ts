// The list `popular` with `days`: the items that most people wanted in that time.

import type { ScoredItem } from "../../engine/best-items.js";
import type { Counted, PeriodCounts } from "../../shop/counts/periods/period.js";
import { marketKeyOf } from "../../shop/counts/weighed-event.js";
import type { Source } from "../search.js";

export const periodLeaders: Source = {
  name: "the count of people over those days",
  shownAs: "POPULAR",
  async find({ shop, counts, request: { by, days, options } }, { eligible, masked, count }) {
    if (days == null || !shop) return undefined;
    const market = marketKeyOf(options?.market);
    const peopleWho = (counted: Counted): Promise<PeriodCounts> =>
      shop.periods.count(counts, shop.follower.latest, { counted, days, market });
    let leaderboards = await peopleWho(by === "VIEWED" ? "viewed" : "bought");
    const isEmpty = leaderboards.every((one) => one.leaders(1).length === 0);
    if (isEmpty && by !== "VIEWED" && !counts.has("bought"))
      leaderboards = await peopleWho("liked");
    const entries = new Map<number, ScoredItem>();
    for (const [at, leaderboard] of leaderboards.entries()) {
      for (const { item, score } of leaderboard.best(eligible.items, count, masked)) {
        // The whole shop's best follow a market's, in which nobody wanted them.
        if (score > 0 && !entries.has(item)) entries.set(item, { item, score: at > 0 ? 0 : score });
      }
    }
    return { items: [...entries.keys()], entries: [...entries.values()] };
  },
};
