// What one person's events say: what they like, have seen and dislike.

import type { PastEvent } from "./past-event.js";
import { afterReturns, type ItemKey } from "./returns.js";
import type { EventTypes } from "./types.js";

export interface Taste {
  /** The events to learn from, in their order. */
  likings: PastEvent[];
  seenIds: string[];
  dislikedIds: string[];
}

/**
 * A dislike undoes the likings of its item, also later ones, until a good rating undoes it. A return
 * that leaves no purchase of its item undoes the views and carts that led to it. `events` are oldest first.
 */
export function tasteOf(events: PastEvent[], types: EventTypes, keyOf: ItemKey): Taste {
  const disliked = new Map<unknown, string>();
  const lastReturns = new Map<unknown, PastEvent>();
  const [likings, seenIds]: [PastEvent[], string[]] = [[], []];
  const standing = afterReturns(events, types, keyOf);
  for (const event of standing) {
    const { itemId, type, rating } = event;
    const weight = types.weightOf(event);
    if (weight < 0) disliked.set(keyOf(itemId), itemId);
    else if (weight > 0 && rating !== null && disliked.size > 0) disliked.delete(keyOf(itemId));
    if (weight > 0) likings.push(event);
    else if (types.isReturn(event)) lastReturns.set(keyOf(itemId), event);
    if (types.of(type).hides) seenIds.push(itemId);
  }
  const taste = { likings, seenIds, dislikedIds: [...disliked.values()] };
  if (disliked.size + lastReturns.size === 0) return taste;
  for (const liking of likings)
    if (types.isPurchase(liking)) lastReturns.delete(keyOf(liking.itemId));
  const stands = ({ itemId, seconds }: PastEvent): boolean => {
    const key = keyOf(itemId);
    return !disliked.has(key) && seconds > (lastReturns.get(key)?.seconds ?? -Infinity);
  };
  return { ...taste, likings: likings.filter(stands) };
}
