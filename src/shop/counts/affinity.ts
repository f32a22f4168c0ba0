// How strongly every item goes with a few given ones, such as a cart's, by the live pairs.

import { BestItems } from "../../engine/best-items.js";
import { grown } from "../../engine/grow.js";
import type { Counts } from "./counts.js";
import type { PartnerTable } from "./partners.js";
import type { Shopper, Weighted } from "./shopper.js";

/** The place in `halfLivesDays` of the half-life that pairs have. */
const pairsHalfLife = 3;
/** A longer cart is represented by its most wanted items. */
const mostGiven = 64;

export class Affinity {
  /** [slot, 3]: the mean share, and the mean and the largest of the share times the root of the given item's count. */
  private values = new Float32Array(0);
  private touched = new Int32Array(0);
  private touchedCount = 0;

  constructor(
    private readonly counts: Counts,
    private readonly table: PartnerTable,
  ) {}

  /** About how likely the item is to come with one of the given ones. */
  shareOf(slot: number): number {
    return slot < 0 ? 0 : this.values[3 * slot];
  }

  /** The same without the advantage of a popular item. */
  cosineOf(slot: number): number {
    return this.shareOf(slot) === 0 ? 0 : this.values[3 * slot + 1] / this.sizeOf(slot);
  }

  /** With the one given item that it goes best with. */
  bestCosineOf(slot: number): number {
    return this.shareOf(slot) === 0 ? 0 : this.values[3 * slot + 2] / this.sizeOf(slot);
  }

  /** Best first, by a measure halfway between the share and the cosine. */
  best(count: number, isOpen: (item: number) => boolean): number[] {
    const best = new BestItems(count);
    const { values, touched } = this;
    for (let at = 0; at < this.touchedCount; at++) {
      const slot = touched[at];
      // The cosine is at most this second value, so most items are passed over at once.
      if (values[3 * slot] * values[3 * slot + 1] < best.floor) continue;
      const score = this.shareOf(slot) * this.cosineOf(slot);
      if (score < best.floor) continue;
      const item = this.counts.figures.itemAt(slot);
      if (isOpen(item)) best.offer(item, score);
    }
    return best.items();
  }

  turnTo(all: Weighted): void {
    const { counts } = this;
    this.values = grown(this.values, 3 * counts.figures.end);
    this.touched = grown(this.touched, counts.figures.end);
    const { values, touched } = this;
    for (let at = 0; at < this.touchedCount; at++) {
      const place = 3 * touched[at];
      values[place] = values[place + 1] = values[place + 2] = 0;
    }
    let touchedCount = 0;
    const peopleOf = ([item]: [number, number]): number => counts.peopleOf(item, pairsHalfLife);
    const given =
      all.length > mostGiven
        ? all.toSorted((a, b) => peopleOf(b) - peopleOf(a)).slice(0, mostGiven)
        : all;
    const total = given.reduce((sum, [, weight]) => sum + weight, 0);
    for (const [item, weight] of given) {
      const own = counts.slotOf(item);
      if (own < 0) continue;
      const { slots, shares } = this.table.of(own);
      const [part, size] = [weight / total, this.sizeOf(own)];
      for (let at = 0; at < slots.length; at++) {
        const place = 3 * slots[at];
        if (values[place + 2] === 0) touched[touchedCount++] = slots[at];
        values[place] += part * shares[at];
        values[place + 1] += part * shares[at] * size;
        values[place + 2] = Math.max(values[place + 2], shares[at] * size);
      }
    }
    this.touchedCount = touchedCount;
  }

  private sizeOf(slot: number): number {
    return Math.sqrt(this.counts.figures.peopleAt(slot, pairsHalfLife) + 1);
  }
}

/** Its sums are large, so all requests share them. Use them up before any await. */
export class Affinities {
  /** What is bought with the items on the shopper's mind, and what is looked at after them. */
  readonly withFocus: Affinity;
  readonly afterFocus: Affinity;
  readonly withFavorites: Affinity;
  private shopper?: Shopper;
  private version = 0;

  constructor(readonly counts: Counts) {
    this.withFocus = new Affinity(counts, counts.together);
    this.afterFocus = new Affinity(counts, counts.following);
    this.withFavorites = new Affinity(counts, counts.together);
  }

  turnTo(shopper: Shopper): this {
    if (shopper === this.shopper && this.version === this.counts.version) return this;
    this.withFocus.turnTo(shopper.focus);
    this.afterFocus.turnTo(shopper.focus);
    this.withFavorites.turnTo(shopper.favorites);
    [this.shopper, this.version] = [shopper, this.counts.version];
    return this;
  }
}
