// Shortens a user's events to a bounded few that give the same taste.

import { uniqBy } from "es-toolkit/array";
import type { PastEvent } from "./past-event.js";
import { afterReturns } from "./returns.js";
import { type EventTypes, isNegative } from "./types.js";

/** Models read up to 200 likings in their order. The rest is room for items that are deleted or disliked. */
const recentLikings = 300;
/** About what an event takes in JSON beside its texts. */
const bytesPerEvent = 40;
/** Enough to tell a habit from a one-off. */
const [mostEarlierTimes, bytesPerTime] = [16, 11];

/**
 * Keeps the latest likings as they are, and of older events the latest for each item, type and
 * rating. So the result still holds when the meaning of a type changes. `events` are oldest first.
 */
export function summarize(events: PastEvent[], types: EventTypes, mostBytes: number): PastEvent[] {
  const kept: PastEvent[] = [];
  const recent = new Set<PastEvent>();
  const lastKept = new Map<string, PastEvent>();
  for (const given of afterReturns(events, types, (itemId) => itemId).toReversed()) {
    const event = { ...given };
    const isRecent = recent.size < recentLikings && types.weightOf(event) > 0;
    // A return with no purchase is kept: that may yet arrive, or be the purchase of another variant.
    const isOpenReturn = event.quantity !== 0 && types.isReturn(event);
    const isReturnable = event.quantity !== 0 && types.isPurchase(event);
    const { itemId, type, rating } = event;
    const key = JSON.stringify([itemId, type, rating, isNegative(event), isReturnable]);
    const later = lastKept.get(key);
    if (isRecent) recent.add(event);
    if (!later || isRecent || isOpenReturn || (isReturnable && recent.has(later))) {
      kept.push(event);
      lastKept.set(key, event);
    } else if (isReturnable) {
      // The kept purchase takes on these amounts, so that it takes as much as before to return them all.
      later.quantity = (later.quantity ?? 1) + (event.quantity ?? 1);
      later.value = later.value === null ? null : later.value + (event.value ?? 0);
      later.earlier = withTimesOf(event, later);
    }
  }
  const needOf = (event: PastEvent): number => {
    if (types.weightOf(event) < 0) return 4;
    if (recent.has(event)) return 3;
    if (isTrade(event, types)) return 2;
    return types.weightOf(event) > 0 || types.of(event.type).hides ? 1 : 0;
  };
  return within(mostBytes, kept, needOf).reverse();
}

/**
 * What stays of a user's events once they have expired: which items were bought or disliked, with
 * no time, order or amount. None of the results is a liking. `events` are oldest first.
 */
export function remember(events: PastEvent[], types: EventTypes, mostBytes: number): PastEvent[] {
  const [bought, disliked] = [new Map<string, PastEvent>(), new Map<string, PastEvent>()];
  for (const event of events) {
    const { itemId, type, rating } = event;
    const bare = { itemId, type, rating, seconds: 0, number: 0, orderId: null, value: null };
    const weight = types.weightOf(event);
    if (weight < 0) disliked.set(itemId, { ...bare, quantity: 0 });
    else if (weight > 0 && rating !== null) disliked.delete(itemId);
    if (isTrade(event, types))
      bought.set(JSON.stringify([itemId, type]), { ...bare, rating: null, quantity: 0 });
  }
  const newestFirst = [...bought.values(), ...disliked.values()].reverse();
  return within(mostBytes, newestFirst, () => 0).reverse();
}

/** One for each day. */
function withTimesOf(older: PastEvent, kept: PastEvent): number[] | undefined {
  const times = [kept.seconds, ...(kept.earlier ?? []), older.seconds, ...(older.earlier ?? [])];
  const days = uniqBy(
    times.map(Math.floor).sort((a, b) => b - a),
    (seconds) => Math.floor(seconds / 86_400),
  );
  return days.length > 1 ? days.slice(1, mostEarlierTimes + 1) : undefined;
}

function isTrade(event: PastEvent, types: EventTypes): boolean {
  return types.isPurchaseType(event.type) || types.isReturn(event);
}

/** The events that fit in `mostBytes`, in their order. Higher needs go in first, then earlier places. */
function within(
  mostBytes: number,
  events: PastEvent[],
  needOf: (event: PastEvent) => number,
): PastEvent[] {
  const bytesOf = ({ itemId, type, orderId, earlier = [] }: PastEvent): number =>
    bytesPerEvent +
    itemId.length +
    type.length +
    (orderId?.length ?? 0) +
    bytesPerTime * earlier.length;
  if (events.reduce((sum, event) => sum + bytesOf(event), 0) <= mostBytes) return events;
  const byNeed = events
    .map((event) => ({ event, need: needOf(event) }))
    .sort((a, b) => b.need - a.need);
  const fitting = new Set<PastEvent>();
  let bytes = 0;
  for (const { event } of byNeed) {
    bytes += bytesOf(event);
    if (bytes > mostBytes) break;
    fitting.add(event);
  }
  return events.filter((event) => fitting.has(event));
}
