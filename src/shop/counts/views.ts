// Other ways to count the same events, such as within one market. Each is made when a request first
// asks for it, and after that recounts only the items that have changed.

import { LRUCache } from "lru-cache";

export interface View {
  /** Takes the rows of the item's events that count now, oldest first. */
  recount(item: number, likings: number[]): void;
}

interface Kept {
  view: View;
  due: Set<number>;
}

const mostViews = 128;
const budgetBytes = 64 * 1024 * 1024;
/** A view's leaderboard has a score for each item of the catalog. */
const bytesPerItem = 16;

export class Views {
  private readonly kept = new LRUCache<string, Kept>({ max: mostViews, maxSize: budgetBytes });
  private itemCount = 1;

  constructor(
    private readonly counts: { countedItems(): number[]; likingsOf(item: number): number[] },
  ) {}

  /** The view under this key, up to date. */
  of<Kind extends View>(key: string, make: () => Kind): Kind {
    const kept = this.kept.get(key) ?? { view: make(), due: new Set(this.counts.countedItems()) };
    this.kept.set(key, kept, { size: Math.min(bytesPerItem * this.itemCount, budgetBytes / 8) });
    for (const item of kept.due) kept.view.recount(item, this.counts.likingsOf(item));
    kept.due.clear();
    return kept.view as Kind;
  }

  makeRoom(itemCount: number): void {
    this.itemCount = Math.max(this.itemCount, itemCount);
  }

  touch(items: Iterable<number>): void {
    const all = [...this.kept.values()];
    for (const item of items) {
      this.makeRoom(item + 1);
      for (const { due } of all) due.add(item);
    }
  }
}
