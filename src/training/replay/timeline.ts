// Goes through a shop's events in the order of time, so that its counts can be read as they stood.

import { endOfOrder, type Histories } from "../../models/histories.js";
import type { Families } from "../../shop/counts/counts.js";
import { RecentEvents } from "../../shop/counts/recent-events.js";
import type { Deed } from "../../shop/counts/shopper.js";
import type { PastEvent } from "../../store/events/past-event.js";
import { EventTypes } from "../../store/events/types.js";

/** An order, or an event that is in none: the events from `event` up to `end`. */
export interface Basket {
  user: number;
  /** The user's first event. */
  start: number;
  event: number;
  end: number;
}

/**
 * Bringing the counts up to date is the costly part of going through time, so it is done only this
 * often. Questions in between get counts that are a little old, and never any from their future.
 */
export const mostUpdates = 300;

/** Oldest first. */
export function basketsOf(histories: Histories): Basket[] {
  const { offsets, seconds, numbers } = histories;
  const baskets: Basket[] = [];
  for (let user = 0; user + 1 < offsets.length; user++) {
    const start = offsets[user];
    for (let event = start; event < offsets[user + 1]; event = baskets[baskets.length - 1].end)
      baskets.push({ user, start, event, end: endOfOrder(histories, event) });
  }
  return baskets.sort(
    (a, b) => seconds[a.event] - seconds[b.event] || numbers[a.event] - numbers[b.event],
  );
}

/** Events that were imported with no times all have the same one. */
export function hasTimes({ seconds }: Histories): boolean {
  return seconds.some((time) => time !== seconds[0]);
}

/** For counts in which each row of the training data is an item, with its number as its ID. */
export const rowsAsItems: Families = {
  numberOf: Number,
  rootOf: (row) => row,
  rootsOf: (ids) => ids.map(Number),
  isRoot: () => true,
  namesOf: (row) => [String(row)],
  variantsOf: () => [],
  position: 0,
  rootsTouchedSince: () => new Set(),
};

export function deedsOf(histories: Histories, start: number, end: number): Deed[] {
  const { items, seconds, orders, types, purchaseTypes } = histories;
  const deeds: Deed[] = [];
  for (let event = start; event < end; event++) {
    const isPurchase = purchaseTypes.includes(types[event]);
    deeds.push({
      item: items[event],
      seconds: seconds[event],
      isPurchase,
      isInOrder: orders[event] > 0,
    });
  }
  return deeds;
}

/** As the store would give them. */
export function eventsOf(
  histories: Histories,
  start: number,
  end: number,
  ids?: string[],
): PastEvent[] {
  const { items, types, typeNames, ratings, seconds, numbers, orders, prices } = histories;
  const events: PastEvent[] = [];
  for (let event = start; event < end; event++) {
    events.push({
      itemId: ids?.[items[event]] ?? String(items[event]),
      type: typeNames[types[event]],
      rating: Number.isNaN(ratings[event]) ? null : ratings[event],
      seconds: seconds[event],
      number: numbers[event],
      orderId: orders[event] > 0 ? String(orders[event]) : null,
      quantity: null,
      value: prices[event] || null,
    });
  }
  return events;
}

export class Timeline {
  /** What a server would hold, had it been sent the baskets so far. */
  readonly events: RecentEvents;
  private done = 0;

  constructor(
    private readonly histories: Histories,
    private readonly baskets: Basket[],
    private readonly mostEvents: number,
    /** By row. Without them, a row's number is its ID. */
    private readonly ids?: string[],
  ) {
    const { typeNames, typeWeights, purchaseTypes } = histories;
    // Histories hold only likings, so no rating is too low.
    const types = typeNames.map((name, at) => ({
      name,
      weight: typeWeights?.[at] ?? 1,
      hides: true,
      lowestLiking: -Infinity,
      countsAs: purchaseTypes.includes(at) ? ("CONVERSION" as const) : ("CLICK" as const),
    }));
    this.events = new RecentEvents(new EventTypes(types), mostEvents);
  }

  /** Records the baskets before this place. */
  advanceTo(place: number): void {
    // Those that would be pushed out again are passed over. Twice as many allows for repeats.
    let from = place;
    for (let count = 0; from > this.done && count < 2 * this.mostEvents; from--)
      count += this.baskets[from - 1].end - this.baskets[from - 1].event;
    for (const { user, event, end } of this.baskets.slice(from, place)) {
      const userId = String(user);
      for (const line of eventsOf(this.histories, event, end, this.ids))
        this.events.add(Object.assign(line, { userId }));
    }
    this.events.trim();
    this.done = Math.max(this.done, place);
  }
}
