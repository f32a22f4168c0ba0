// Items kept in the order of their scores, so that the best of a set are found without visiting it all.

import { BestItems, type ScoredItem } from "../../engine/best-items.js";
import { Bitmap, fixedSize, numbersAfter, numbersIn } from "../../engine/bitmap.js";
import { grown } from "../../engine/grow.js";

/** The items with a score, best first, and their scores. */
export interface Standings {
  order: Int32Array<ArrayBuffer>;
  scores: Float64Array;
}

export class Leaderboard {
  private scores = new Float64Array(0); // [item]; -Infinity until it is set
  /** The items with a score, best first, as of the last merge. */
  private order = new Int32Array(0);
  /** The items whose score has changed since, as a list and to look up. */
  private moved: number[] = [];
  private readonly isMoved = new Bitmap();

  constructor(
    private readonly mostMoved = 128,
    /** How far down the order to look before asking whether the set is a small one. */
    private readonly shortWalk = 4096,
  ) {}

  set(item: number, score: number): void {
    if (score === this.scoreOf(item)) return;
    this.scores = grown(this.scores, item + 1, -Infinity);
    this.scores[item] = score;
    // Not the library's checkedAdd, which loses the bit when the bitmap has to grow.
    if (!this.isMoved.has(item)) this.moved.push(item);
    this.isMoved.add(item);
  }

  /** Those with a score, best first. */
  leaders(count: number): number[] {
    const best = new BestItems(count);
    this.offerBest(best, count, () => true);
    return best.items();
  }

  /** Best first. Equal scores go by item number, and items with no score come last. */
  best(eligible: Bitmap, count: number, masked: ReadonlySet<number> = new Set()): ScoredItem[] {
    const isOpen = (item: number): boolean => eligible.has(item) && !masked.has(item);
    const best = new BestItems(count);
    // Far down the order, a small set is quicker to go through than the rest of the order.
    if (this.order.length > this.shortWalk && 4 * fixedSize(eligible) < this.order.length) {
      if (this.offerBest(best, count, isOpen, this.shortWalk) === count) return best.best();
      const all = new BestItems(count);
      for (const item of numbersIn(eligible))
        if (!masked.has(item)) all.offer(item, this.scoreOf(item));
      return all.best();
    }
    if (this.offerBest(best, count, isOpen) === count) return best.best();
    for (const item of numbersAfter(eligible, -1, count + masked.size)) {
      if (this.scoreOf(item) === -Infinity && !masked.has(item)) best.offer(item, -Infinity);
    }
    return best.best();
  }

  /** Gives how many it found in the order, apart from those that have moved. */
  private offerBest(
    best: BestItems,
    count: number,
    isOpen: (item: number) => boolean,
    mostSteps = Infinity,
  ): number {
    if (this.moved.length > this.mostMoved) this.merge();
    const { order, moved, isMoved, scores } = this;
    let found = 0;
    for (let at = 0; at < Math.min(order.length, mostSteps) && found < count; at++) {
      if (!isOpen(order[at]) || isMoved.has(order[at])) continue;
      best.offer(order[at], scores[order[at]]);
      found++;
    }
    for (const item of moved) {
      if (scores[item] > -Infinity && scores[item] >= best.floor && isOpen(item))
        best.offer(item, scores[item]);
    }
    return found;
  }

  scoreOf(item: number): number {
    return item < this.scores.length ? this.scores[item] : -Infinity;
  }

  standings(): Standings {
    this.merge();
    const { order } = this;
    const scores = new Float64Array(order.length);
    for (let at = 0; at < order.length; at++) scores[at] = this.scores[order[at]];
    return { order, scores };
  }

  /** It must have no scores yet. */
  restore({ order, scores }: Standings): void {
    const last = order.reduce((most, item) => Math.max(most, item), -1);
    this.order = order;
    this.scores = grown(this.scores, last + 1, -Infinity);
    for (let at = 0; at < order.length; at++) this.scores[order[at]] = scores[at];
  }

  private merge(): void {
    const { order, moved, isMoved, scores } = this;
    const compare = (a: number, b: number): number => scores[b] - scores[a] || a - b;
    const risen = moved.filter((item) => scores[item] > -Infinity).sort(compare);
    const merged = new Int32Array(order.length + risen.length);
    let length = 0;
    let next = 0;
    for (const item of order) {
      if (isMoved.has(item)) continue;
      while (next < risen.length && compare(risen[next], item) < 0)
        merged[length++] = risen[next++];
      merged[length++] = item;
    }
    while (next < risen.length) merged[length++] = risen[next++];
    this.order = merged.subarray(0, length);
    for (const item of moved) isMoved.remove(item);
    this.moved = [];
  }
}
