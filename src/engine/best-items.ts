// Keeps the best few of a stream of scored items.

export interface ScoredItem {
  item: number;
  score: number;
}

/** Ties go to the lower item number, so the order in which items come makes no difference. */
export class BestItems {
  /** No lower score can be among the best. */
  floor = -Infinity;
  // A binary heap with the worst on top: place p is no better than places 2p + 1 and 2p + 2.
  private readonly kept: number[] = [];
  private readonly scores: number[] = [];

  constructor(private readonly count: number) {}

  offer(item: number, score: number): void {
    const { kept: items, scores, count } = this;
    if (items.length < count) this.rise(items.length, item, score);
    else if (count > 0 && isWorse(items[0], scores[0], item, score)) this.sink(item, score, count);
    else return;
    if (items.length === count) this.floor = scores[0];
  }

  /** Offers items[i] with scores[i]. `isAllowed` is asked only about those that could be kept. */
  offerAll(items: Int32Array, scores: Float32Array, isAllowed: (item: number) => boolean): void {
    for (let at = 0; at < items.length; at++) {
      if (scores[at] >= this.floor && isAllowed(items[at])) this.offer(items[at], scores[at]);
    }
  }

  /** Best first. */
  best(): ScoredItem[] {
    this.sort();
    return this.kept.map((item, at) => ({ item, score: this.scores[at] })).reverse();
  }

  /** The same with no scores. */
  items(): number[] {
    this.sort();
    return this.kept.toReversed();
  }

  /** Puts the worst first, which is a heap too. */
  private sort(): void {
    const { kept: items, scores } = this;
    for (let last = items.length - 1; last > 0; last--) {
      const [item, score] = [items[last], scores[last]];
      items[last] = items[0];
      scores[last] = scores[0];
      this.sink(item, score, last);
    }
    items.reverse();
    scores.reverse();
  }

  private rise(from: number, item: number, score: number): void {
    const { kept: items, scores } = this;
    let place = from;
    for (let above = (place - 1) >> 1; place > 0; place = above, above = (place - 1) >> 1) {
      if (!isWorse(item, score, items[above], scores[above])) break;
      items[place] = items[above];
      scores[place] = scores[above];
    }
    items[place] = item;
    scores[place] = score;
  }

  /** Takes the place of the worst, in the heap of the first `size` places. */
  private sink(item: number, score: number, size: number): void {
    const { kept: items, scores } = this;
    let place = 0;
    for (let below = 1; below < size; place = below, below = 2 * place + 1) {
      const other = below + 1;
      if (other < size && isWorse(items[other], scores[other], items[below], scores[below]))
        below = other;
      if (!isWorse(items[below], scores[below], item, score)) break;
      items[place] = items[below];
      scores[place] = scores[below];
    }
    items[place] = item;
    scores[place] = score;
  }
}

function isWorse(item: number, score: number, other: number, otherScore: number): boolean {
  return score < otherScore || (score === otherScore && item > other);
}
