// Items kept in the order of their scores, so that the best of a set are found without visiting it all.

import { BestItems, type ScoredItem } from "../engine/best-items.js";
import { type Bitmap, numbersAfter, numbersIn } from "../engine/bitmap.js";
import { grown } from "../engine/grow.js";

export class Leaderboard {
  private scores = new Float64Array(0); // [item]; -Infinity until it is set
  /** The items with a score, best first, as of the last merge. */
  private order = new Int32Array(0);
  /** The items whose score has changed since. */
  private readonly moved = new Set<number>();

  constructor(
    private readonly mostMoved = 512,
    /** How far down the order to look before asking whether the set is a small one. */
    private readonly shortWalk = 4096,
  ) {}

  set(item: number, score: number): void {
    if (score === this.scoreOf(item)) return;
    this.scores = grown(this.scores, item + 1, -Infinity);
    this.scores[item] = score;
    this.moved.add(item);
  }

  scored(): Int32Array {
    this.merge();
    return this.order;
  }

  /** Best first. Equal scores go by item number. */
  best(eligible: Bitmap, count: number): ScoredItem[] {
    if (this.moved.size > this.mostMoved) this.merge();
    const { order, moved, scores } = this;
    const best = new BestItems(count);
    let found = 0;
    for (let at = 0; at < order.length && found < count; at++) {
      if (at === this.shortWalk && 4 * eligible.size() < order.length) {
        return this.bestByScan(eligible, count);
      }
      const item = order[at];
      if (!eligible.has(item) || moved.has(item)) continue;
      best.offer(item, scores[item]);
      found++;
    }
    for (const item of moved) {
      if (eligible.has(item) && scores[item] > -Infinity) best.offer(item, scores[item]);
    }
    for (const item of found < count ? numbersAfter(eligible, -1, count) : []) {
      if (this.scoreOf(item) === -Infinity) best.offer(item, -Infinity);
    }
    return best.best();
  }

  private bestByScan(eligible: Bitmap, count: number): ScoredItem[] {
    const best = new BestItems(count);
    for (const item of numbersIn(eligible)) best.offer(item, this.scoreOf(item));
    return best.best();
  }

  private scoreOf(item: number): number {
    return item < this.scores.length ? this.scores[item] : -Infinity;
  }

  private merge(): void {
    const { order, moved, scores } = this;
    const compare = (a: number, b: number): number => scores[b] - scores[a] || a - b;
    const risen = [...moved].filter((item) => scores[item] > -Infinity).sort(compare);
    const merged = new Int32Array(order.length + risen.length);
    let length = 0;
    let next = 0;
    for (const item of order) {
      if (moved.has(item)) continue;
      while (next < risen.length && compare(risen[next], item) < 0)
        merged[length++] = risen[next++];
      merged[length++] = item;
    }
    while (next < risen.length) merged[length++] = risen[next++];
    this.order = merged.subarray(0, length);
    moved.clear();
  }
}
