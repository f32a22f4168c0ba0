// Keeps this process's recent events, and so its counts, up to date with the stored events.

import { setImmediate } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { partition } from "es-toolkit/array";
import type { Database } from "../store/database/database.js";
import { claimCountsCheckpoint } from "../store/events/checkpoints.js";
import {
  type EventsHead,
  eventsPerRead,
  type LoggedEvent,
  type NumberRange,
  readBefore,
  readChangedNumbers,
  readNumbered,
  readRanges,
} from "../store/events/log.js";
import type { Moment } from "../store/events/past-event.js";
import { EventTypes } from "../store/events/types.js";
import { Counts } from "./counts/counts.js";
import { countsLayout } from "./counts/frozen.js";
import { RecentEvents } from "./counts/recent-events.js";
import { readCountsCheckpoint, writeCountsCheckpoint } from "./counts-checkpoint.js";
import type { Follower, LiveCopy, Look } from "./follower.js";
import type { LiveCatalog } from "./live-catalog.js";

/**
 * On PostgreSQL, events can commit out of the order of their numbers. So numbers that were passed
 * over are asked for again, for much longer than a write takes.
 */
interface Gap {
  range: NumberRange;
  untilMs: number;
}

const [gapMs, mostGaps] = [60_000, 1_000];
/** Writes that are under way while all is loaded have their numbers among this many of the latest. */
const numbersInFlight = 20_000;

/** Its position is the number of the follower's look that it has caught up with. */
export class LiveCounts implements LiveCopy {
  position = 0;
  private counts: Counts;
  private head: EventsHead = { epoch: "", lastEventNumber: 0, lastEventChange: 0 };
  private gaps: Gap[] = [];
  /** The latest gaps that are no longer asked for. A start from a checkpoint asks for them once more. */
  private oldGaps: NumberRange[] = [];
  private readonly isEmbedded: boolean;

  constructor(
    private readonly db: Database,
    private readonly catalog: LiveCatalog,
    private readonly follower: Follower,
  ) {
    this.isEmbedded = "folder" in db.location;
    this.counts = new Counts(new RecentEvents(new EventTypes(), 0), catalog.constraints.items);
  }

  /** With every event that had been stored at this look. */
  async asOf({ look }: Look): Promise<Counts> {
    await this.follower.catchUp(this, look);
    return this.counts;
  }

  /** Makes a checkpoint, if one is due. */
  async save(): Promise<void> {
    const { db, follower } = this;
    const { types, count } = (await this.asOf(await follower.read())).events;
    if (count <= db.limits.eventsWithoutCheckpoint) return;
    const layout = countsLayout(types, db.limits.popularityEvents);
    const id = await claimCountsCheckpoint(db, layout, count);
    if (id === undefined) return;
    // Read anew, since an erasure from before the claim has not deleted this checkpoint.
    await this.asOf(await follower.read());
    const { counts, head, oldGaps } = this;
    const { events } = counts;
    if (events.types !== types) return;
    const gaps = this.gaps.map(({ range }) => range);
    await writeCountsCheckpoint(db, id, { events, saved: counts.save(), gaps, oldGaps }, head);
  }

  async advance(): Promise<void> {
    if (this.position === 0) await this.startFromCheckpoint();
    const [{ latest }, types] = [this.follower, this.catalog.config.eventTypes];
    const known = latest.epoch === this.head.epoch ? this.head : latest;
    const head = {
      epoch: latest.epoch,
      lastEventNumber: Math.max(latest.lastEventNumber, known.lastEventNumber),
      lastEventChange: Math.max(latest.lastEventChange, known.lastEventChange),
    };
    const isCurrent = isDeepStrictEqual(head, this.head) && types === this.counts.events.types;
    if (!isCurrent || this.gaps.length > 0) await this.readUpTo(head, types);
    this.position = latest.look;
  }

  private async startFromCheckpoint(): Promise<void> {
    const { config, constraints } = this.catalog;
    const start = await readCountsCheckpoint(this.db, config.eventTypes);
    if (!start) return;
    const untilMs = performance.now() + gapMs;
    this.counts = new Counts(start.events, constraints.items, start.saved);
    this.head = start.head;
    this.gaps = [
      ...start.oldGaps.map((range) => ({ range, untilMs: 0 })),
      ...start.gaps.map((range) => ({ range, untilMs })),
    ];
  }

  private async readUpTo(head: EventsHead, types: EventTypes): Promise<void> {
    const most = this.db.limits.popularityEvents;
    const isNear =
      head.epoch === this.head.epoch &&
      types === this.counts.events.types &&
      head.lastEventNumber - this.head.lastEventNumber <= most;
    const changed = isNear ? await this.changedUpTo(head) : undefined;
    const events = changed ? this.counts.events : new RecentEvents(types, most);
    let after = this.head.lastEventNumber;
    if (!changed) {
      await this.addEarlier(events);
      after = Math.max(0, head.lastEventNumber - (this.isEmbedded ? 0 : numbersInFlight));
    }
    const found: LoggedEvent[][] = [];
    for (let from = 0; changed && from < changed.length; from += eventsPerRead)
      found.push(await readNumbered(this.db, changed.slice(from, from + eventsPerRead)));
    const fresh: Gap = {
      range: [after + 1, head.lastEventNumber],
      untilMs: performance.now() + gapMs,
    };
    const askedMs = performance.now();
    const open = await this.readGaps([...(changed ? this.gaps : []), fresh], found);
    const [gaps, expired] = partition(open, ({ untilMs }) => untilMs > askedMs);

    // With no await, so that no list is made from half of a change.
    events.remove(new Set(changed));
    for (const part of found) for (const event of part) events.add(event);
    await this.fill(events);
    events.trim();
    if (!changed) this.counts = new Counts(events, this.catalog.constraints.items);
    [this.head, this.gaps] = [head, gaps];
    const oldGaps = [...(changed ? this.oldGaps : []), ...expired.map(({ range }) => range)];
    this.oldGaps = oldGaps.slice(-mostGaps);
  }

  private async changedUpTo({ lastEventChange: last }: EventsHead): Promise<number[] | undefined> {
    const after = this.head.lastEventChange;
    const most = this.db.limits.popularityEvents;
    return last === after ? [] : readChangedNumbers(this.db, { after, last, most });
  }

  private async fill(events: RecentEvents): Promise<void> {
    if (events.room > 0) await this.addEarlier(events);
  }

  /** Until there is no room. The database reads the next part while this one is added. */
  private async addEarlier(events: RecentEvents): Promise<void> {
    const read = (before: Moment | undefined): Promise<LoggedEvent[]> =>
      readBefore(this.db, before, events.types.silentNames);
    let earlier = await read(events.floor);
    for (;;) {
      const floor = earlier.length < eventsPerRead ? undefined : earlier.at(-1);
      const add = async (): Promise<void> => {
        // The query is sent only once this thread has come to rest.
        await setImmediate();
        events.floor = floor && { seconds: floor.seconds, number: floor.number };
        for (const event of earlier) events.add(event);
      };
      const needsMore = floor && events.count + earlier.length < this.db.limits.popularityEvents;
      const [next] = await Promise.all([needsMore ? read(floor) : undefined, add()]);
      if (events.room === 0) return;
      earlier = next ?? (await read(floor));
    }
  }

  /** Puts the events of these ranges into `found`, and gives the gaps that remain. */
  private async readGaps(gaps: Gap[], found: LoggedEvent[][]): Promise<Gap[]> {
    let left = gaps.filter(({ range: [first, last] }) => first <= last);
    for (let from = 0; left.some(({ range }) => range[1] >= from); ) {
      const ranges = left.map(({ range }): NumberRange => [Math.max(from, range[0]), range[1]]);
      const part = await readRanges(this.db, ranges);
      found.push(part);
      left = withoutNumbers(left, part);
      from = part.length < eventsPerRead ? Infinity : part[part.length - 1].number + 1;
      // The oldest go first, since the newest are the likeliest to be under way.
      left = left.filter(({ range }, at) => range[1] >= from || at >= left.length - mostGaps);
    }
    return this.isEmbedded ? [] : left;
  }
}

/** Both are in the order of their numbers. */
function withoutNumbers(gaps: Gap[], events: LoggedEvent[]): Gap[] {
  const left: Gap[] = [];
  let at = 0;
  for (const { range, untilMs } of gaps) {
    let [first, last] = range;
    for (; at < events.length && events[at].number <= last; at++) {
      const { number } = events[at];
      if (number > first) left.push({ range: [first, number - 1], untilMs });
      first = number + 1;
    }
    if (first <= last) left.push({ range: [first, last], untilMs });
  }
  return left;
}
