// Ranks items by how many people want them. A person counts once for an item and a day, with the
// weightiest thing that they did, and half as much after 14 days.

import type { ItemIndex } from "../constraints/item-index.js";
import type { ScoredItem } from "../engine/best-items.js";
import type { Bitmap } from "../engine/bitmap.js";
import { oldestFirst, type PastEvent } from "../store/events/past-event.js";
import { tasteOf } from "../store/events/taste.js";
import type { EventTypes } from "../store/events/types.js";
import { Leaderboard } from "./leaderboard.js";
import type { RecentEvent, RecentEvents } from "./recent-events.js";

const decayPerDay = Math.LN2 / 14;

// Weights are logarithms that grow with an event's day. Nothing then has to decay as time passes,
// and a shop whose events are years old still has an order.
export class Popularity {
  /** An item's weight includes its variants'. */
  private weights = new Leaderboard();
  private weighed?: RecentEvents;
  private position: number;

  constructor(private readonly items: ItemIndex) {
    this.position = items.position;
  }

  /** A score is the item's decayed weight, as of the day of the latest event of all. */
  best(
    events: RecentEvents,
    eligible: Bitmap,
    masked: ReadonlySet<number>,
    count: number,
  ): ScoredItem[] {
    this.catchUp(events);
    const best = this.weights.best(eligible, count + masked.size);
    const latest = events.latestDay * decayPerDay;
    const unmasked = best.filter(({ item }) => !masked.has(item));
    return unmasked
      .slice(0, count)
      .map(({ item, score }) => ({ item, score: Math.exp(score - latest) }));
  }

  private catchUp(events: RecentEvents): void {
    const { items } = this;
    let due = events === this.weighed ? items.rootsTouchedSince(this.position) : undefined;
    const ids = due ? [...events.touched] : events.itemIds;
    if (!due) [due, this.weights] = [new Set(), new Leaderboard()];
    for (const item of items.listedAs(ids)) due.add(item);
    for (const item of due) {
      const family = [item, ...items.variantsOf(item)];
      const own = family.flatMap((member) => [...events.of(items.idOf(member))]);
      this.weights.set(item, weigh(own, events.types));
    }
    events.touched.clear();
    [this.weighed, this.position] = [events, items.position];
  }
}

/** Of one item's events. They are summed in the order of time, so that every replica rounds alike. */
function weigh(events: RecentEvent[], types: EventTypes): number {
  const likings = likingsAmong(events.sort(oldestFirst), types);
  if (likings.length === 0) return -Infinity;
  const lastDay = likings[likings.length - 1].day;
  const people = new Map<string, number>();
  let sum = 0;
  for (const [at, { person, day, weight }] of likings.entries()) {
    people.set(person, Math.max(weight, people.get(person) ?? 0));
    if (likings[at + 1]?.day === day) continue;
    const decay = Math.exp((day - lastDay) * decayPerDay);
    for (const most of people.values()) sum += most * decay;
    people.clear();
  }
  return Math.log(sum) + lastDay * decayPerDay;
}

/** Less what was returned or disliked. Orders with no customer stand together, as their returns may have other numbers. */
function likingsAmong(events: RecentEvent[], types: EventTypes): RecentEvent[] {
  if (events.every(({ weight }) => weight > 0)) return events;
  // A return may have been stored with no user, before its order was or where only a token named them.
  const buyers = new Map<string | null, string | null>();
  for (const { orderId, userId, weight } of events) {
    if (orderId !== null && weight > 0 && buyers.get(orderId) !== null) buyers.set(orderId, userId);
  }
  const ownerOf = ({ userId, orderId, weight }: RecentEvent): string | null =>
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
  return events.filter(({ userId, number }) => !doubtful.has(userId) || standing.has(number));
}
