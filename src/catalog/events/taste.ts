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
 * A purchase that was returned is no liking. A dislike undoes the likings of its item, also later
 * ones, until a good rating undoes it. `events` are oldest first.
 */
export function tasteOf(events: PastEvent[], types: EventTypes, keyOf: ItemKey): Taste {
  const disliked = new Map<unknown, string>();
  const [likings, seenIds]: [PastEvent[], string[]] = [[], []];
  for (const event of afterReturns(events, types, keyOf)) {
    const { itemId, type, rating } = event;
    const weight = types.weightOf(event);
    if (weight < 0) disliked.set(keyOf(itemId), itemId);
    else if (weight > 0 && rating !== null && disliked.size > 0) disliked.delete(keyOf(itemId));
    if (weight > 0) likings.push(event);
    if (types.of(type).hides) seenIds.push(itemId);
  }
  return {
    likings:
      disliked.size === 0 ? likings : likings.filter(({ itemId }) => !disliked.has(keyOf(itemId))),
    seenIds,
    dislikedIds: [...disliked.values()],
  };
}
