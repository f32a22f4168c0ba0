// Which events a training gets, and which it is asked to predict.

import { InputError } from "../../errors.js";
import { type Case, type Histories, keepEvents } from "../../models/histories.js";
import { indicesBelow } from "../../tensor/matrix.js";

export const protocols = ["leave-one-out", "time", "per-user", "new-items"] as const;
export type Protocol = (typeof protocols)[number];
export type SplitName = "test" | "validation";

/** Of the events and of the items. The validation split is as large, and comes just before. */
const [latestShare, newestShare] = [0.1, 0.02];

export interface Split {
  training: Histories;
  /** They point into all events. */
  cases: Case[];
  /** Rows that the training must not hear of, and those of them that the cases ask for. */
  newItems?: { withheld: Set<number>; asked: Int32Array };
}

export function splitEvents(histories: Histories, protocol: Protocol, name: SplitName): Split {
  const periods = name === "test" ? 1 : 2;
  return {
    "leave-one-out": leaveOneOut,
    time: byTime,
    "per-user": withinUsers,
    "new-items": byNewItems,
  }[protocol](histories, periods);
}

function leaveOneOut(histories: Histories, periods: number): Split {
  const split = cutEachUser(histories, (start, end) => ({ start, event: end - periods }));
  if (split.cases.length > 0) return split;
  throw new InputError(
    "No user has the three events that an evaluation needs: one each to train, validate and test. Import more events.",
  );
}

/** Each user's events in 7:1:2 by time. One list has to hold all of the part that is asked for. */
function withinUsers(histories: Histories, periods: number): Split {
  const split = cutEachUser(histories, (start, end) => {
    const cuts = [10, 8, 7].map((tenths) => start + Math.floor(((end - start) * tenths) / 10));
    return { start, event: cuts[periods], end: cuts[periods - 1] };
  });
  if (split.cases.length > 0) return split;
  throw new InputError(
    "No user has enough events to be split 7:1:2. Import more events, or use --protocol leave-one-out.",
  );
}

/** The training gets what comes before each user's case, and all of a user with under three events. */
function cutEachUser(histories: Histories, caseOf: (start: number, end: number) => Case): Split {
  const { offsets } = histories;
  const ends = offsets.slice(1);
  const cases: Case[] = [];
  ends.forEach((end, user) => {
    if (end - offsets[user] < 3) return;
    const one = caseOf(offsets[user], end);
    ends[user] = one.event;
    if (one.event !== one.end) cases.push(one);
  });
  return { training: keepEvents(histories, (event, user) => event < ends[user]), cases };
}

/** Events with no rating stay. */
export function withRatingsFrom(histories: Histories, least: number): Histories {
  const kept = keepEvents(histories, (event) => !(histories.ratings[event] < least));
  if (kept.items.length > 0) return kept;
  throw new InputError(`No event has a rating of ${least} or more. Lower --min-rating.`);
}

/** Asks for each user's first event in the period, if they had one before it. */
function byTime(histories: Histories, periods: number): Split {
  const { seconds } = histories;
  const sorted = requireTimes(histories, "time").toSorted();
  const [from, until] = [periods, periods - 1].map(
    (count) => sorted[Math.floor(sorted.length * (1 - count * latestShare))] ?? Infinity,
  );
  const cases = casesWhere(
    histories,
    (event) => seconds[event - 1] < from && seconds[event] >= from && seconds[event] < until,
  );
  if (cases.length === 0) {
    throw new InputError(
      `No user has events both before and after ${new Date(1000 * from).toISOString()}, where the split by time falls. Import events that span a longer time, or use --protocol leave-one-out.`,
    );
  }
  return { training: keepEvents(histories, (event) => seconds[event] < from), cases };
}

/** Asks for every event on one of the newest items that is not its user's first. */
function byNewItems(histories: Histories, periods: number): Split {
  const { items } = histories;
  const seconds = requireTimes(histories, "new-items");
  const inTime = indicesBelow(items.length).sort((a, b) => seconds[a] - seconds[b] || a - b);
  const newest = Int32Array.from(new Set(inTime.map((event) => items[event]))).reverse();
  const count = Math.floor(newest.length * newestShare);
  const asked = newest.slice((periods - 1) * count, periods * count);
  const isAsked = new Set(asked);
  const cases = casesWhere(histories, (event) => isAsked.has(items[event]));
  if (count < 2 || cases.length === 0) {
    throw new InputError(
      `The newest 2% of the ${newest.length} items with events are too few to rank, or no user met one after another item. Import more events, or use --protocol leave-one-out.`,
    );
  }
  const withheld = new Set(newest.subarray(0, periods * count));
  return {
    training: keepEvents(histories, (event) => !withheld.has(items[event])),
    cases,
    newItems: { withheld, asked },
  };
}

function casesWhere({ offsets }: Histories, isCase: (event: number) => boolean): Case[] {
  const cases: Case[] = [];
  for (let user = 0; user + 1 < offsets.length; user++) {
    const start = offsets[user];
    for (let event = start + 1; event < offsets[user + 1]; event++)
      if (isCase(event)) cases.push({ start, event });
  }
  return cases;
}

function requireTimes({ seconds }: Histories, protocol: Protocol): Float64Array {
  if (seconds.some((time) => time !== seconds[0])) return seconds;
  throw new InputError(
    `All events have the same time, so --protocol ${protocol} cannot tell which are the latest. Import them with a time column, or use --protocol leave-one-out.`,
  );
}
