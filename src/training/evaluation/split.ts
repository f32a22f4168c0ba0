// Which events a training gets, and which it is asked to predict.

import { InputError } from "../../errors.js";
import {
  type Case,
  endOfOrder,
  type Histories,
  keepEvents,
  startOfOrder,
} from "../../models/histories.js";
import { indicesBelow } from "../../tensor/matrix.js";
import { hasTimes } from "../replay/timeline.js";

export const protocols = [
  "leave-one-out",
  "leave-two-out",
  "time",
  "per-user",
  "new-items",
  "replay",
] as const;
export type Protocol = (typeof protocols)[number];
export type SplitName = "test" | "validation";

/** Of the events and of the items. The validation split is as large, and comes just before. */
const [latestShare, newestShare] = [0.1, 0.02];

export interface Split {
  training: Histories;
  /** They point into all events. */
  cases: Case[];
  /** Whether the cases come after all of the training, and so are asked with all its counts. */
  isAtEnd?: boolean;
  /** Rows that the training must not hear of, and those of them that the cases ask for. */
  newItems?: { withheld: Set<number>; asked: Int32Array };
}

export function splitEvents(
  histories: Histories,
  protocol: Exclude<Protocol, "replay">,
  name: SplitName,
): Split {
  const periods = name === "test" ? 1 : 2;
  const split = {
    "leave-one-out": leaveOneOut,
    "leave-two-out": leaveTwoOut,
    time: byTime,
    "per-user": withinUsers,
    "new-items": byNewItems,
  }[protocol](histories, periods);
  // They are asked in this order, each with the counts as they stood after the last event that it knows.
  const { seconds, numbers } = histories;
  const cases = split.cases.toSorted(
    (a, b) =>
      seconds[a.event - 1] - seconds[b.event - 1] || numbers[a.event - 1] - numbers[b.event - 1],
  );
  return { ...split, cases, isAtEnd: protocol === "time" };
}

function leaveOneOut(histories: Histories, periods: number): Split {
  const split = cutEachUser(histories, (start, last) => {
    const end = periods > 1 ? startOfOrder(histories, last - 1) : last;
    return { start, event: end > start ? startOfOrder(histories, end - 1) : start, end };
  });
  if (split.cases.length > 0) return split;
  throw new InputError(
    "No user has the three events that an evaluation needs: one each to train, validate and test. Import more events.",
  );
}

/** As papers split: the validation event is part of the history in the test, but nothing learns from it. */
function leaveTwoOut(histories: Histories, periods: number): Split {
  const both = [1, 2].map((count) => leaveOneOut(histories, count).cases);
  // A user with just two orders has a test case, and none for validation.
  const isHeldOut = new Uint8Array(histories.items.length);
  for (const { event, end } of both.flat()) isHeldOut.fill(1, event, end);
  return {
    training: keepEvents(histories, (event) => !isHeldOut[event]),
    cases: both[periods - 1],
  };
}

/** Each user's events in 7:1:2 by time. One list has to hold all of the part that is asked for. */
function withinUsers(histories: Histories, periods: number): Split {
  const split = cutEachUser(histories, (start, end) => {
    const cuts = [10, 8, 7]
      .map((tenths) => start + Math.floor(((end - start) * tenths) / 10))
      .map((cut) => (cut < end ? startOfOrder(histories, cut) : end));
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
    if (one.event === one.start) return;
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
  // An order is placed by its first line, so that the cut never falls inside one.
  const seconds = requireTimes(histories, "time").slice();
  const { orders } = histories;
  for (let event = 1; event < seconds.length; event++)
    if (orders[event] > 0 && orders[event] === orders[event - 1])
      seconds[event] = seconds[event - 1];
  const sorted = seconds.toSorted();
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

function casesWhere(histories: Histories, isCase: (event: number) => boolean): Case[] {
  const { offsets } = histories;
  const cases: Case[] = [];
  for (let user = 0; user + 1 < offsets.length; user++) {
    const start = offsets[user];
    for (let event = start + 1; event < offsets[user + 1]; event++)
      if (isCase(event)) {
        // No line of an order may be given the others.
        const first = startOfOrder(histories, event);
        if (first > start && first !== cases.at(-1)?.event)
          cases.push({ start, event: first, end: endOfOrder(histories, first) });
      }
  }
  return cases;
}

function requireTimes(histories: Histories, protocol: Protocol): Float64Array {
  if (hasTimes(histories)) return histories.seconds;
  throw new InputError(
    `All events have the same time, so --protocol ${protocol} cannot tell which are the latest. Import them with a time column, or use --protocol leave-one-out.`,
  );
}
