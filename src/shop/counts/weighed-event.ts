// A stored event with what counting needs to know of it.

import type { LoggedEvent } from "../../store/events/log.js";

export interface WeighedEvent extends LoggedEvent {
  /** The user, or else the order. */
  person: string;
  /** As `marketKeyOf` gives it. */
  market: string | undefined;
  day: number;
  weight: number;
}

/** Field by field, since an object made by spreading takes several times the time and memory. */
export function weighed(given: LoggedEvent, weight: number): WeighedEvent {
  const { userId, itemId, type, rating, seconds, number, orderId, quantity, value } = given;
  return {
    userId,
    itemId,
    type,
    rating,
    seconds,
    number,
    orderId,
    quantity,
    value,
    market: marketKeyOf(given.market),
    person: personOf(given),
    day: dayOf(seconds),
    weight,
  };
}

/** No user's ID can hold a NUL. */
export function personOf({ userId, orderId }: LoggedEvent): string {
  return userId ?? `\0${orderId}`;
}

/** Since 1970, in UTC. */
export function dayOf(seconds: number): number {
  return Math.floor(seconds / 86_400);
}

/** "DE" and "de" are one market. */
export function marketKeyOf(market: string | null | undefined): string | undefined {
  return market?.toLowerCase();
}
