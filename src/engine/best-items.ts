// Keeps the best few of a stream of scored items.

export interface ScoredItem {
  item: number;
  score: number;
}

export class BestItems {
  private readonly kept: ScoredItem[] = [];
  private worst?: ScoredItem;

  constructor(private readonly count: number) {}

  /** No lower score can be among the best. */
  get floor(): number {
    return this.worst?.score ?? -Infinity;
  }

  offer(item: number, score: number): void {
    const { worst } = this;
    if (worst && (score < worst.score || (score === worst.score && item > worst.item))) return;
    if (this.kept.push({ item, score }) > 2 * this.count) this.worst = this.best().at(-1);
  }

  /** Offers items[i] with scores[i]. `isAllowed` is asked only about those that could be kept. */
  offerAll(items: Int32Array, scores: Float32Array, isAllowed: (item: number) => boolean): void {
    for (let at = 0, { floor } = this; at < items.length; at++) {
      if (scores[at] < floor || !isAllowed(items[at])) continue;
      this.offer(items[at], scores[at]);
      floor = this.floor;
    }
  }

  /** Best first. Ties go by item number, so the order in which items came makes no difference. */
  best(): ScoredItem[] {
    // Two infinite scores give NaN, which counts as a tie too.
    this.kept.sort((a, b) => b.score - a.score || a.item - b.item).splice(this.count);
    return this.kept;
  }
}
