// Which of an item's events count as someone wanting it.

import type { PastEvent } from "../../store/events/past-event.js";
import { tasteOf } from "../../store/events/taste.js";
import type { EventTypes } from "../../store/events/types.js";
import { Trait } from "./event-rows.js";
import type { RecentEvents } from "./recent-events.js";
import type { WeighedEvent } from "./weighed-event.js";

/** As `likingsAmong`, for events that are held as rows. */
export function likedRowsAmong(all: number[], { rows, types }: RecentEvents): number[] {
  const doubts = all.filter((row) => rows.weights[row] <= 0);
  if (doubts.length === 0) return all;
  // A user's return or dislike undoes only what they did themselves. One with no user may be anyone's.
  const doubters = new Set(doubts.map((row) => rows.people[row]));
  const areUsers = doubts.every((row) => rows.has(row, Trait.hasUser));
  const inDoubt = areUsers ? all.filter((row) => doubters.has(rows.people[row])) : all;
  const events = inDoubt.map((row) => rows.eventAt(row));
  const likings = new Set(likingsAmong(events, types));
  const undone = new Set(inDoubt.filter((_, at) => !likings.has(events[at])));
  return all.filter((row) => !undone.has(row));
}

/** Less what was returned or disliked. Orders with no customer stand together, as their returns may have other numbers. */
export function likingsAmong(events: WeighedEvent[], types: EventTypes): WeighedEvent[] {
  if (events.every(({ weight }) => weight > 0)) return events;
  // A return may have been stored with no user, before its order was or where only a token named them.
  const buyers = new Map<string | null, string | null>();
  for (const { orderId, userId, weight } of events) {
    if (orderId !== null && weight > 0 && buyers.get(orderId) !== null) buyers.set(orderId, userId);
  }
  const ownerOf = ({ userId, orderId, weight }: WeighedEvent): string | null =>
    userId ?? (weight > 0 ? null : (buyers.get(orderId) ?? null));
  const doubtful = new Map<string | null, PastEvent[]>();
  for (const event of events) if (event.weight <= 0) doubtful.set(ownerOf(event), []);
  for (const event of events) {
    // One guest's dislike says nothing of another's order.
    if (event.userId !== null || event.weight >= 0) doubtful.get(ownerOf(event))?.push(event);
  }
  const standing = new Set<number>();
  for (const own of doubtful.values())
    for (const { number } of tasteOf(own, types, () => "one item").likings) standing.add(number);
  return events.filter(
    ({ userId, number, weight }) => weight > 0 && (!doubtful.has(userId) || standing.has(number)),
  );
}
