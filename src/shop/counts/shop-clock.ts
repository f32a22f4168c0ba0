// The shop's clock, in whole days. It stands at the newest event, so last year's export ranks as it
// would have then. A long silence counts as one day, so the first live event does not wipe out all
// that was imported before it.

const longestSilenceDays = 30;
/** Between a handful of events, a silence is nothing unusual, and is as long as it was. */
const leastEventsBefore = 500;

export class ShopClock {
  /** Since 1970, in UTC. */
  today = 0;
  /** The day that ended each long silence, and how many days were skipped. */
  private silences: [day: number, skipped: number][] = [];

  /** Takes how many events each day has. True if that has moved some day's place on the clock. */
  setTo(eventsByDay: ReadonlyMap<number, number>): boolean {
    const days = Int32Array.from(eventsByDay.keys()).sort();
    const silences: [number, number][] = [];
    for (let at = 1, before = 0; at < days.length; at++) {
      before += eventsByDay.get(days[at - 1]) as number;
      const length = days[at] - days[at - 1];
      if (length > longestSilenceDays && before >= leastEventsBefore)
        silences.push([days[at], length - 1]);
    }
    const hasMoved = String(silences) !== String(this.silences);
    [this.today, this.silences] = [days.at(-1) ?? 0, silences];
    return hasMoved;
  }

  /** A calendar day's place on the clock. That of today is today. */
  placeOf(day: number): number {
    let place = Math.min(day, this.today);
    for (const [end, skipped] of this.silences) {
      if (day < end) place += Math.min(skipped, end - day - 1);
    }
    return place;
  }
}

/** Gives what is left after so many whole days, from a table, since it is asked very often. */
export function fading(halfLifeDays: number): (days: number) => number {
  const left = Float64Array.from({ length: 1024 }, (_, days) => 0.5 ** (days / halfLifeDays));
  return (days) => (days < left.length ? left[days] : 0.5 ** (days / halfLifeDays));
}
