// Answers for a period from memory where it can, and else from a census of the stored events. Requests
// share the censuses, which together take no more than a tenth of the time, whatever the traffic.

import { Mutex } from "async-mutex";
import { log } from "../../../log.js";
import type { Database } from "../../../store/database/database.js";
import type { Look } from "../../follower.js";
import type { Counts } from "../counts.js";
import { Census } from "./census.js";
import type { Period, PeriodCounts } from "./period.js";
import { countRecent } from "./recent-period.js";

interface Taken {
  census: Census;
  /** What the events and the catalog were when it began. */
  stamp: string;
  endMs: number;
  tookMs: number;
}

const restFactor = 10;
/** So much rest may be owed before a census has to wait. Quick ones then follow every change at once. */
const mostOwedMs = 5_000;
/** Requests wait for a census that is this quick. During a slower one, they get the one before. */
const quickMs = 250;
/** A census answers for periods of up to a power of two of days, and of at least this many. */
const leastReachDays = 8;
/** After a lull, an outdated census may be older than this, and requests wait for the next. */
const leastStaleMs = 60_000;

export class Periods {
  private readonly taken = new Map<string, Taken>();
  private readonly taking = new Map<string, Promise<Taken>>();
  private readonly oneAtATime = new Mutex();
  private restedAtMs = 0;
  private epoch = "";

  constructor(private readonly db: Database) {}

  async count(counts: Counts, look: Look, period: Period): Promise<PeriodCounts> {
    return (
      countRecent(counts, period) ?? (await this.censusFor(counts, look, period)).countsOf(period)
    );
  }

  /** So that no census outlives the database. */
  close(): Promise<void> {
    return this.oneAtATime.waitForUnlock();
  }

  private async censusFor(counts: Counts, look: Look, { counted, days }: Period): Promise<Census> {
    // An outdated census may be served for a while, but none of events that the database has lost.
    if (look.epoch !== this.epoch) this.taken.clear();
    this.epoch = look.epoch;
    const reachDays = Math.max(leastReachDays, 2 ** Math.ceil(Math.log2(days)));
    const key = `${counted} ${reachDays}`;
    const types = [...counts.events.types.byName.values()];
    const stamp = JSON.stringify([
      look.epoch,
      look.lastEventNumber,
      look.lastEventChange,
      counts.version,
      types,
    ]);
    const [before, nowMs] = [this.taken.get(key), performance.now()];
    if (before && (before.stamp === stamp || this.restedAtMs > nowMs + mostOwedMs))
      return before.census;

    let next = this.taking.get(key);
    if (!next) {
      next = this.oneAtATime
        .runExclusive(() => this.take(key, stamp, Census.take(this.db, counts, counted, reachDays)))
        .finally(() => this.taking.delete(key));
      this.taking.set(key, next);
      next.catch((err) => log.warn({ err }, "Could not count the people of a period."));
    }
    const mayServeOld =
      before &&
      before.tookMs > quickMs &&
      nowMs - before.endMs < Math.max(leastStaleMs, 2 * restFactor * before.tookMs);
    return (mayServeOld ? before : await next).census;
  }

  private async take(key: string, stamp: string, counting: Promise<Census>): Promise<Taken> {
    const startMs = performance.now();
    const census = await counting;
    const endMs = performance.now();
    const taken = { census, stamp, endMs, tookMs: endMs - startMs };
    this.restedAtMs = Math.max(this.restedAtMs, startMs) + restFactor * taken.tookMs;
    this.taken.set(key, taken);
    return taken;
  }
}
