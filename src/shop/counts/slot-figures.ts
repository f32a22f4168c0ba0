// What every list reads of many items' tallies, side by side in one array. Following a pointer to
// each tally would miss the processor's cache several times for each candidate.

import { grown } from "../../engine/grow.js";
import type { ShopClock } from "./shop-clock.js";
import { fadings, type Tally } from "./tally.js";

// A row starts with the people at each of `halfLivesDays`. These are its other columns.
const [item, lastDay, firstDay, purchases, repeats, logPrice] = [4, 5, 6, 7, 8, 9];
const width = 10;

/** But for `peopleAt`, a slot must have a tally. */
export class SlotFigures {
  private rows = new Float64Array(0); // [slot, column]

  constructor(private readonly clock: ShopClock) {}

  makeRoom(slotCount: number): void {
    this.rows = grown(this.rows, slotCount * width);
  }

  set(slot: number, tally: Tally): void {
    this.makeRoom(slot + 1);
    const [{ rows }, start] = [this, slot * width];
    for (let at = 0; at < fadings.length; at++) rows[start + at] = tally.people[at];
    rows[start + item] = tally.item;
    rows[start + lastDay] = tally.lastDay;
    rows[start + firstDay] = tally.firstDay;
    rows[start + purchases] = tally.purchases;
    rows[start + repeats] = tally.repeats;
    rows[start + logPrice] = tally.logPrice;
  }

  /** As of today, at one of `halfLivesDays`. -1 is the slot of an item with no events. */
  peopleAt(slot: number, halfLife: number): number {
    if (slot < 0) return 0;
    return this.rows[slot * width + halfLife] * fadings[halfLife](this.daysSinceLast(slot));
  }

  itemAt(slot: number): number {
    return this.rows[slot * width + item] | 0;
  }

  daysSinceLast(slot: number): number {
    return (this.clock.today - this.rows[slot * width + lastDay]) | 0;
  }

  daysSinceFirst(slot: number): number {
    return this.clock.today - this.rows[slot * width + firstDay];
  }

  purchasesAt(slot: number): number {
    return this.rows[slot * width + purchases];
  }

  repeatsAt(slot: number): number {
    return this.rows[slot * width + repeats];
  }

  logPriceAt(slot: number): number {
    return this.rows[slot * width + logPrice];
  }
}
