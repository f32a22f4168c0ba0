// Which items go with an item: in one order, or one after the other in what a person looks at. A row
// is worked out from the latest events when it is first needed, and again after those change. So it
// depends on no earlier state: returns and erasures reach it, and every replica has the same.

import { LRUCache } from "lru-cache";
import { quickselect } from "simple-statistics";
import { RowSums } from "../../engine/row-sums.js";
import { none } from "./chains.js";
import { Trait } from "./event-rows.js";
import { pairReach, type RecentEvents } from "./recent-events.js";
import { fading, type ShopClock } from "./shop-clock.js";
import type { SlotFigures } from "./slot-figures.js";

export interface Partners {
  slots: Int32Array; // [partner]
  /** About the share of the item's orders, or of its visits, that have the partner too. */
  shares: Float32Array; // [partner]
}

/** Adds an event's partners to `sums`, and gives its own weight. 0 if it is not of this sort. */
type Pairing = (row: number, weight: number, sums: RowSums, events: RecentEvents) => number;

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

export const inOrders: Pairing = (row, weight, sums, { rows, linesByOrder, slots }) => {
  if (!rows.has(row, Trait.isLine)) return 0;
  const order = rows.orders[row];
  if (linesByOrder.lengthOf(order) > mostLines) return 0;
  const share = weight / Math.sqrt(linesByOrder.lengthOf(order));
  for (let line = linesByOrder.firstOf(order); line !== none; line = linesByOrder.after(line))
    if (slots[line] !== none) sums.add(slots[line], share);
  return share;
};

export const inTurn: Pairing = (row, weight, sums, { rows, byPerson, slots }) => {
  if (rows.has(row, Trait.isLine)) return 0;
  let [other, steps] = [row, 0];
  for (; steps > -pairReach && byPerson.before(other) !== none; steps--)
    other = byPerson.before(other);
  // The visit counts as much as its weightiest partner, so that shares keep their scale.
  let greatest = 1;
  for (; other !== none && steps <= pairReach; other = byPerson.after(other), steps++) {
    if (other === row || rows.has(other, Trait.isLine) || slots[other] === none) continue;
    const share = (steps > 0 ? 1 : backwardShare) / Math.sqrt(Math.abs(steps));
    const byType = rows.weights[other] / rows.weights[row];
    sums.add(slots[other], weight * share * byType);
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
    private readonly figures: SlotFigures,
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
    const { sums, clock, events, figures } = this;
    const { rows, bySlot } = events;
    const lastDay = figures.lastDayAt(slot);
    sums.clear();
    sums.makeRoom(figures.end);
    // A person counts once a day, so that no bot can make a pair by repeating it.
    const lastDays = new Map<number, number>();
    let total = doubt;
    let ordersLeft = this.pairing === inTurn ? mostOrdersInDoubt : 0;
    let used = 0;
    for (
      let row = bySlot.lastOf(slot);
      row !== none && used < mostEvents;
      row = bySlot.before(row)
    ) {
      const day = rows.dayOf(row);
      if (lastDays.get(rows.people[row]) === day) continue;
      const weight = fade(Math.min(lastDay - clock.placeOf(day), 1000));
      const own = this.pairing(row, weight, sums, events);
      if (own === 0) {
        if (ordersLeft-- > 0) total += weight;
        continue;
      }
      lastDays.set(rows.people[row], day);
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
    const tied = slots
      .filter((slot) => values[slot] === least)
      .sort((a, b) => this.figures.itemAt(a) - this.figures.itemAt(b));
    return [...slots.filter((slot) => values[slot] > least), ...tied].slice(0, mostPartners);
  }
}
