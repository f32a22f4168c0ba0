// Counts a period's people from the events in memory, if those are all of the period's.

import type { Counts } from "../counts.js";
import { Leaderboard } from "../leaderboard.js";
import type { View } from "../views.js";
import { isCounted, type Period, type PeriodCounts } from "./period.js";

/** Undefined if memory lacks some of the period's events. */
export function countRecent(counts: Counts, period: Period): PeriodCounts | undefined {
  const { events, clock } = counts;
  const { counted, days, market } = period;
  const firstDay = clock.today - days + 1;
  if (!events.isWholeFrom(firstDay)) return undefined;
  const markets = market !== undefined && events.hasMarket(market) ? [market] : [];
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

  recount(item: number, likings: number[]): void {
    const { counted, market } = this.period;
    const { rows, types } = this.counts.events;
    const people = new Set<number>();
    for (let at = likings.length - 1; at >= 0 && rows.dayOf(likings[at]) >= this.firstDay; at--) {
      const row = likings[at];
      const isInMarket = market === undefined || rows.marketOf(row) === market;
      if (isInMarket && isCounted(counted, { type: rows.typeOf(row) }, types))
        people.add(rows.people[row]);
    }
    this.leaderboard.set(item, people.size || -Infinity);
  }
}
