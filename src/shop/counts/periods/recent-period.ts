// Counts a period's people from the events in memory, if those are all of the period's.

import type { Counts } from "../counts.js";
import { Leaderboard } from "../leaderboard.js";
import type { Tally } from "../tally.js";
import type { View } from "../views.js";
import { isCounted, type Period, type PeriodCounts } from "./period.js";

/** Undefined if memory lacks some of the period's events. */
export function countRecent(counts: Counts, period: Period): PeriodCounts | undefined {
  const { events, clock } = counts;
  const { counted, days, market } = period;
  const firstDay = clock.today - days + 1;
  if (!events.isWholeFrom(firstDay)) return undefined;
  const markets = market !== undefined && events.markets.has(market) ? [market] : [];
  return [...markets, undefined].map((one) => {
    const key = JSON.stringify(["period", counted, firstDay, one]);
    const make = (): PeriodView => new PeriodView(counts, { ...period, market: one }, firstDay);
    return counts.views.of(key, make).leaderboard;
  });
}

class PeriodView implements View {
  readonly leaderboard = new Leaderboard();

  constructor(
    private readonly counts: Counts,
    private readonly period: Period,
    private readonly firstDay: number,
  ) {}

  recount(item: number, tally: Tally | undefined): void {
    const { counted, market } = this.period;
    const likings = tally?.likings ?? [];
    const people = new Set<string>();
    for (let at = likings.length - 1; at >= 0 && likings[at].day >= this.firstDay; at--) {
      const liking = likings[at];
      const isInMarket = market === undefined || liking.market === market;
      if (isInMarket && isCounted(counted, liking, this.counts.events.types))
        people.add(liking.person);
    }
    this.leaderboard.set(item, people.size || -Infinity);
  }
}
