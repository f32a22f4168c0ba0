// Divides a training's events in three: those that the network first learns from, those that the
// ranker is fitted on, and those that the reported figures come from.

import { clamp } from "es-toolkit/math";
import { type Histories, keepEvents } from "../../models/histories.js";
import type { Random } from "../../tensor/random.js";
import { type Basket, basketsOf, hasTimes } from "../replay/timeline.js";
import { holdOut, leastCases } from "../validation.js";

export interface Periods {
  /** All events, and all their baskets in the order of time. */
  histories: Histories;
  baskets: Basket[];
  training: Histories;
  /** Both are places in `baskets`, in random order. */
  fitted: number[];
  reported: number[];
  /** Whether the fitted ones are each user's last, and not the shop's. */
  isByUser: boolean;
}

/** Of a shop's baskets. A quarter of the held-out ones is reported. */
const [latestShare, mostLatest] = [0.15, 40_000];
const [reportedShare, mostReported] = [0.03, 4_000];
const mostFreshOrders = 300;

/** Undefined if there are too few events. */
export function dividePeriods(
  histories: Histories,
  itemCount: number,
  hasOrders: boolean,
  random: Random,
): Periods | undefined {
  const baskets = basketsOf(histories);
  const shuffled = (from: number, to: number): number[] =>
    Array.from(random.sample(to - from), (at) => from + at);
  const before = (place: number): Histories => eventsBefore(histories, baskets, place);
  const { length } = baskets;
  if (hasOrders) {
    const held = Math.floor(Math.min(latestShare * length, mostLatest));
    if (held < leastCases / 2) return undefined;
    const [first, middle] = [length - held, length - (held >> 2)];
    return {
      histories,
      baskets,
      training: before(first),
      fitted: shuffled(first, middle),
      reported: shuffled(middle, length),
      isByUser: false,
    };
  }

  // Where most users come only a few times, each one's last events teach more than the shop's last days.
  const late = hasTimes(histories)
    ? Math.floor(clamp(reportedShare * length, leastCases / 2, mostReported))
    : 0;
  if (late > length / 4) return undefined;
  const early = before(length - late);
  const heldOut = holdOut(early, itemCount, random);
  if (!heldOut) return undefined;
  const places = new Map(baskets.map(({ event }, place) => [histories.numbers[event], place]));
  const cases = heldOut.cases.map(({ event }) => places.get(early.numbers[event]) as number);
  const latest = shuffled(length - late, length).filter(
    (place) => baskets[place].event > baskets[place].start,
  );
  // With no times, or no returning user among the latest, some users' last events are reported.
  const isKeptBack = (place: number): boolean =>
    latest.length < leastCases / 4 && baskets[place].user % 6 === 0;
  return {
    histories,
    baskets,
    training: heldOut.training,
    fitted: cases.filter((place) => !isKeptBack(place)),
    reported: latest.length < leastCases / 4 ? cases.filter(isKeptBack) : latest,
    isByUser: true,
  };
}

/**
 * For a model that is continued: only its report needs events, and those must be ones that no earlier
 * training saw. It gets the later half of them. Undefined if they are too few.
 */
export function freshPeriods(
  histories: Histories,
  lastSeenNumber: number,
  hasOrders: boolean,
  random: Random,
): Periods | undefined {
  const baskets = basketsOf(histories);
  const isFresh = ({ event }: Basket): boolean => histories.numbers[event] > lastSeenNumber;
  const atEnd = baskets.length - 1 - baskets.findLastIndex((basket) => !isFresh(basket));
  const held = Math.min(atEnd >> 1, hasOrders ? mostFreshOrders : mostReported / 2);
  const first = baskets.length - held;
  const reported = Array.from(random.sample(held), (at) => first + at).filter(
    (place) => hasOrders || baskets[place].event > baskets[place].start,
  );
  if (reported.length < leastCases / 4) return undefined;
  const training = eventsBefore(histories, baskets, first);
  return { histories, baskets, training, fitted: [], reported, isByUser: !hasOrders };
}

function eventsBefore(histories: Histories, baskets: Basket[], place: number): Histories {
  const isLate = new Uint8Array(histories.items.length);
  for (const { event, end } of baskets.slice(place)) isLate.fill(1, event, end);
  return keepEvents(histories, (event) => !isLate[event]);
}
