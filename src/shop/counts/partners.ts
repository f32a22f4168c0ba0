// Which items go with an item: in one order, or one after the other in what a person looks at. A row
// is worked out from the latest events when it is first needed, and again after those change. So it
// depends on no earlier state: returns and erasures reach it, and every replica has the same.

import { LRUCache } from "lru-cache";
import { quickselect } from "simple-statistics";
import { RowSums } from "../../engine/row-sums.js";
import { pairReach, type RecentEvent, type RecentEvents } from "./recent-events.js";
import { fading, type ShopClock } from "./shop-clock.js";
import type { Tally } from "./tally.js";

export interface Partners {
  slots: Int32Array; // [partner]
  /** About the share of the item's orders, or of its visits, that have the partner too. */
  shares: Float32Array; // [partner]
}

/** Adds an event's partners to `sums`, and gives its own weight. 0 if it is not of this sort. */
type Pairing = (event: RecentEvent, weight: number, sums: RowSums, events: RecentEvents) => number;

const mostPartners = 200;
/** Only an item's latest events make its row, which bounds the cost and lets a new partner rise fast. */
const mostEvents = 400;
/** A larger order says next to nothing of any two of its items. */
const mostLines = 300;
/** Counts as if it were events with no partners, so that one order alone proves little. */
const doubt = 0.5;
/** So do this many of an item's orders, in a row of looks: one visitor must not outweigh them all. */
const mostOrdersInDoubt = 10;
const backwardShare = 0.6;
const budgetBytes = 32 * 1024 * 1024;
const fade = fading(90);

export const inOrders: Pairing = ({ order }, weight, sums) => {
  if (!order || order.lines.length > mostLines) return 0;
  order.slots ??= Int32Array.from(order.lines.map(({ slot }) => slot).filter((slot) => slot >= 0));
  const { slots } = order;
  const share = weight / Math.sqrt(order.lines.length);
  for (let at = 0; at < slots.length; at++) sums.add(slots[at], share);
  return share;
};

export const inTurn: Pairing = (event, weight, sums, events) => {
  if (event.order) return 0;
  const own = events.ofPerson(event.person);
  const at = own.lastIndexOf(event);
  const end = Math.min(own.length, at + pairReach + 1);
  // The visit counts as much as its weightiest partner, so that shares keep their scale.
  let greatest = 1;
  for (let other = Math.max(0, at - pairReach); other < end; other++) {
    if (other === at || own[other].order || own[other].slot < 0) continue;
    const share = (other > at ? 1 : backwardShare) / Math.sqrt(Math.abs(other - at));
    const byType = own[other].weight / event.weight;
    sums.add(own[other].slot, weight * share * byType);
    greatest = Math.max(greatest, byType);
  }
  return weight * greatest;
};

export class PartnerTable {
  private readonly rows = new LRUCache<number, Partners>({
    maxSize: budgetBytes,
    sizeCalculation: ({ slots }) => 2 * slots.byteLength + 400,
  });
  private readonly sums = new RowSums(0); // [slot]

  constructor(
    private readonly pairing: Pairing,
    private readonly events: RecentEvents,
    private readonly tallies: (Tally | undefined)[], // [slot]
    private readonly clock: ShopClock,
  ) {}

  of(slot: number): Partners {
    let row = this.rows.get(slot);
    if (!row) {
      row = this.count(slot);
      this.rows.set(slot, row);
    }
    return row;
  }

  forget(slot: number): void {
    this.rows.delete(slot);
  }

  private count(slot: number): Partners {
    const { sums, clock } = this;
    const { likings, lastDay } = this.tallies[slot] as Tally;
    sums.clear();
    sums.makeRoom(this.tallies.length);
    // A person counts once a day, so that no bot can make a pair by repeating it.
    const lastDays = new Map<string, number>();
    let total = doubt;
    let ordersLeft = this.pairing === inTurn ? mostOrdersInDoubt : 0;
    for (let at = likings.length - 1, used = 0; at >= 0 && used < mostEvents; at--) {
      const event = likings[at];
      if (lastDays.get(event.person) === event.day) continue;
      const weight = fade(Math.min(lastDay - clock.placeOf(event.day), 1000));
      const own = this.pairing(event, weight, sums, this.events);
      if (own === 0) {
        if (ordersLeft-- > 0) total += weight;
        continue;
      }
      lastDays.set(event.person, event.day);
      total += own;
      used++;
    }
    const slots = Int32Array.from(
      this.strongest([...sums.touched].filter((other) => other !== slot)),
    );
    const shares = new Float32Array(slots.length);
    for (let at = 0; at < slots.length; at++) shares[at] = sums.values[slots[at]] / total;
    return { slots, shares };
  }

  /** Ties go to the lower item number, since slots differ between replicas. */
  private strongest(slots: number[]): number[] {
    if (slots.length <= mostPartners) return slots;
    const { values } = this.sums;
    const weights = slots.map((slot) => -values[slot]);
    quickselect(weights, mostPartners - 1);
    const least = -weights[mostPartners - 1];
    const itemOf = (slot: number): number => (this.tallies[slot] as Tally).item;
    const tied = slots
      .filter((slot) => values[slot] === least)
      .sort((a, b) => itemOf(a) - itemOf(b));
    return [...slots.filter((slot) => values[slot] > least), ...tied].slice(0, mostPartners);
  }
}
