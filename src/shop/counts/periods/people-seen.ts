// What a census keeps as it reads events from the newest to the oldest: for each item, the day on
// which each person last wanted it. Only the events that a return or a dislike may undo are kept whole.

import { oldestFirst } from "../../../store/events/past-event.js";
import type { EventTypes } from "../../../store/events/types.js";
import type { Families } from "../counts.js";
import { likingsAmong } from "../standing.js";
import type { WeighedEvent } from "../weighed-event.js";
import { type Counted, isCounted } from "./period.js";

/** For each item, one day for each person, in ascending order. */
export type LastDays = Map<number, Int32Array>;
/** The whole shop's are under no name. */
export type LastDaysByMarket = Map<string | undefined, LastDays>;

interface SeenItem {
  /** The last day, by market and then by person. */
  days: Map<string | undefined, Map<number, number>>;
  /** Those who have returned or disliked it. Null is all orders with no customer. */
  doubted?: Set<string | null>;
  /** Their events from then back. */
  held?: WeighedEvent[];
}

export class PeopleSeen {
  private readonly byItem = new Map<number, SeenItem>();
  /** So that a person's name is held once, and not for each of their items. */
  private readonly personNumbers = new Map<string, number>();

  constructor(
    private readonly counted: Counted,
    private readonly types: EventTypes,
    private readonly items: Families,
  ) {}

  /** `events` are newest first, and older than all that came before. */
  add(events: WeighedEvent[]): void {
    // Doubts go first, since at one instant a return can stand on either side of its purchase.
    for (const { userId, itemId, weight, orderId } of events) {
      const seen = weight <= 0 ? this.seenOf(itemId) : undefined;
      if (!seen) continue;
      seen.doubted ??= new Set();
      seen.doubted.add(userId);
      // A return with no user may be of a user's order.
      if (userId === null) seen.doubted.add(`\0${orderId}`);
    }
    for (const event of events) {
      const seen = this.seenOf(event.itemId);
      if (!seen) continue;
      if (seen.doubted?.has(event.userId) || seen.doubted?.has(`\0${event.orderId}`)) {
        seen.held ??= [];
        seen.held.push(event);
      } else this.count(seen, event);
    }
  }

  /** Call it once, after the last events. */
  lastDays(): LastDaysByMarket {
    const byMarket: LastDaysByMarket = new Map();
    for (const [item, seen] of this.byItem) {
      for (const liking of likingsAmong(seen.held?.sort(oldestFirst) ?? [], this.types))
        this.count(seen, liking);
      for (const [market, days] of seen.days) {
        const lastDays: LastDays = byMarket.get(market) ?? new Map();
        byMarket.set(market, lastDays.set(item, Int32Array.from(days.values()).sort()));
      }
    }
    return byMarket;
  }

  private seenOf(itemId: string): SeenItem | undefined {
    const [item] = this.items.rootsOf([itemId]);
    if (item !== undefined && !this.byItem.has(item)) this.byItem.set(item, { days: new Map() });
    return this.byItem.get(item);
  }

  private count(seen: SeenItem, liking: WeighedEvent): void {
    if (!isCounted(this.counted, liking, this.types)) return;
    const person = this.personNumbers.get(liking.person) ?? this.personNumbers.size;
    this.personNumbers.set(liking.person, person);
    for (const market of liking.market === undefined ? [undefined] : [undefined, liking.market]) {
      const days = seen.days.get(market) ?? new Map<number, number>();
      seen.days.set(market, days.set(person, Math.max(liking.day, days.get(person) ?? 0)));
    }
  }
}
