// The tallies of all items that have events, side by side in one array. Following a pointer to each
// tally would miss the processor's cache several times for each candidate.

import { grown } from "../../engine/grow.js";
import { none } from "./chains.js";
import type { ShopClock } from "./shop-clock.js";
import { fadings, type Tally } from "./tally.js";

// A row starts with the people at each of `halfLivesDays`. These are its other columns.
const [item, lastDay, firstDay, purchases, repeats, logPrice, repeatDays] = [4, 5, 6, 7, 8, 9, 10];
const width = 11;

/** `none` is the slot of an item with no events, which has no people, purchases or price. */
export class SlotFigures {
  /** No slot from this one on has been used. */
  end: number;

  constructor(
    private readonly clock: ShopClock,
    private rows = new Float64Array(0), // [slot, column]
  ) {
    this.end = rows.length / width;
  }

  /** What the constructor takes. */
  get saved(): Float64Array<ArrayBuffer> {
    return this.rows.subarray(0, this.end * width);
  }

  makeRoom(slotCount: number): void {
    this.rows = grown(this.rows, slotCount * width);
  }

  set(slot: number, itemNumber: number, tally: Tally): void {
    this.makeRoom(slot + 1);
    this.end = Math.max(this.end, slot + 1);
    const [{ rows }, start] = [this, slot * width];
    for (let at = 0; at < fadings.length; at++) rows[start + at] = tally.people[at];
    rows[start + item] = itemNumber;
    rows[start + lastDay] = tally.lastDay;
    rows[start + firstDay] = tally.firstDay;
    rows[start + purchases] = tally.purchases;
    rows[start + repeats] = tally.repeats;
    rows[start + logPrice] = tally.logPrice;
    rows[start + repeatDays] = tally.repeatDays;
  }

  clear(slot: number): void {
    this.rows.fill(0, slot * width, (slot + 1) * width);
    this.rows[slot * width + item] = none;
  }

  /** As of today, at one of `halfLivesDays`. */
  peopleAt(slot: number, halfLife: number): number {
    if (slot < 0) return 0;
    return this.rows[slot * width + halfLife] * fadings[halfLife](this.daysSinceLast(slot));
  }

  /** `none` for a slot that is free. */
  itemAt(slot: number): number {
    return this.rows[slot * width + item] | 0;
  }

  /** The slot must have a tally, here and in the next two. */
  lastDayAt(slot: number): number {
    return this.rows[slot * width + lastDay];
  }

  daysSinceLast(slot: number): number {
    return (this.clock.today - this.lastDayAt(slot)) | 0;
  }

  daysSinceFirst(slot: number): number {
    return this.clock.today - this.rows[slot * width + firstDay];
  }

  purchasesAt(slot: number): number {
    return slot < 0 ? 0 : this.rows[slot * width + purchases];
  }

  repeatsAt(slot: number): number {
    return slot < 0 ? 0 : this.rows[slot * width + repeats];
  }

  repeatDaysAt(slot: number): number {
    return slot < 0 ? 0 : this.rows[slot * width + repeatDays];
  }

  logPriceAt(slot: number): number {
    return slot < 0 ? Number.NaN : this.rows[slot * width + logPrice];
  }
}
