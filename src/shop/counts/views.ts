// Other ways to count the same events, such as within one market. Each is made when a request first
// asks for it, and after that recounts only the items that have changed.

import { LRUCache } from "lru-cache";
import type { Tally } from "./tally.js";

export interface View {
  /** Takes an item's new tally, or none if it has no events any more. */
  recount(item: number, tally: Tally | undefined): void;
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
    private readonly counts: { countedItems(): number[]; tallyOf(item: number): Tally | undefined },
  ) {}

  /** The view under this key, up to date. */
  of<Kind extends View>(key: string, make: () => Kind): Kind {
    const kept = this.kept.get(key) ?? { view: make(), due: new Set(this.counts.countedItems()) };
    this.kept.set(key, kept, { size: Math.min(bytesPerItem * this.itemCount, budgetBytes / 8) });
    for (const item of kept.due) kept.view.recount(item, this.counts.tallyOf(item));
    kept.due.clear();
    return kept.view as Kind;
  }

  touch(items: Iterable<number>): void {
    const all = [...this.kept.values()];
    for (const item of items) {
      this.itemCount = Math.max(this.itemCount, item + 1);
      for (const { due } of all) due.add(item);
    }
  }
}
