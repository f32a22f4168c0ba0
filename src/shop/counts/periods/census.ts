// Counts people from the stored events, for a period that memory does not hold. It notes the day on
// which each person last wanted each item, so one census answers for every shorter period too.

import { LRUCache } from "lru-cache";
import { InputError } from "../../../errors.js";
import { limitVariable } from "../../../limits.js";
import type { Database } from "../../../store/database/database.js";
import { eventsPerRead, type LoggedEvent, readBefore } from "../../../store/events/log.js";
import type { Counts } from "../counts.js";
import { Leaderboard } from "../leaderboard.js";
import { weighed } from "../weighed-event.js";
import { type LastDays, type LastDaysByMarket, PeopleSeen } from "./people-seen.js";
import type { Counted, Period, PeriodCounts } from "./period.js";

const mostLeaderboards = 8;

export class Census {
  private readonly leaderboards = new LRUCache<string, Leaderboard>({ max: mostLeaderboards });

  private constructor(
    private readonly lastDays: LastDaysByMarket,
    private readonly today: number,
    /** If it stopped at the limit: that limit, and how many days it had read whole. */
    private readonly cut?: { mostEvents: number; days: number },
  ) {}

  /** It reads in short steps, newest first, so that requests are answered in between. */
  static async take(db: Database, counts: Counts, counted: Counted, days: number): Promise<Census> {
    const { types } = counts.events;
    const skippedTypes = [...types.silentNames, ...(counted === "bought" ? ["view"] : [])];
    const people = new PeopleSeen(counted, types, counts.items);
    const { today } = counts.clock;
    const mostEvents = db.limits.periodEvents;
    let oldest: LoggedEvent | undefined;
    for (let read = eventsPerRead; ; read += eventsPerRead) {
      const stored = await readBefore(db, oldest, skippedTypes);
      const events = stored.map((event) => weighed(event, types.weightOf(event)));
      people.add(events);
      if (events.length < eventsPerRead) return new Census(people.lastDays(), today);
      const last = events[events.length - 1];
      const wholeDays = today - last.day;
      if (wholeDays >= days) return new Census(people.lastDays(), today);
      if (read >= mostEvents)
        return new Census(people.lastDays(), today, { mostEvents, days: wholeDays });
      oldest = last;
    }
  }

  countsOf({ days, market }: Period): PeriodCounts {
    const { cut, lastDays } = this;
    if (cut && days > cut.days) {
      const fix = cut.days > 0 ? `Give at most ${cut.days}, or leave it out.` : "Leave it out.";
      throw new InputError(
        `days is ${days}, and those have more events than the limit of ${cut.mostEvents} (${limitVariable("periodEvents")}). ${fix}`,
      );
    }
    const markets = market !== undefined && lastDays.has(market) ? [market] : [];
    return [...markets, undefined].map((one) => {
      const key = JSON.stringify([days, one]);
      const leaderboard =
        this.leaderboards.get(key) ?? countFrom(this.today - days + 1, lastDays.get(one));
      this.leaderboards.set(key, leaderboard);
      return leaderboard;
    });
  }
}

function countFrom(firstDay: number, lastDays: LastDays = new Map()): Leaderboard {
  const leaderboard = new Leaderboard();
  for (const [item, days] of lastDays) {
    const earlier = days.findIndex((day) => day >= firstDay);
    if (earlier >= 0) leaderboard.set(item, days.length - earlier);
  }
  return leaderboard;
}
