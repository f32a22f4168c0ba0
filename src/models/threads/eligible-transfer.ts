// Sends a filter's bitmap to a thread once. For as long as it stays the same, its key names it.

import { LRUCache } from "lru-cache";
import { Bitmap } from "../../engine/bitmap.js";
import type { EligibleItems } from "../../engine/live-tries.js";
import { OneOffs } from "../../engine/one-offs.js";

/** They must be unpacked in the order in which they were packed, and none left out. */
export interface PackedEligible extends Omit<EligibleItems, "items"> {
  /** Missing if the thread has them. */
  words?: Uint32Array;
  /** The keys whose bitmaps the thread is to drop. */
  dropped: string[];
}

export class EligibleSender {
  private readonly held: LRUCache<string, Bitmap>;
  private readonly oneOffs: OneOffs;
  private readonly dropped: string[] = [];

  constructor(budgetBytes = 16 * 1024 * 1024) {
    this.held = new LRUCache({
      maxSize: budgetBytes,
      // One that is larger than the whole budget is held alone.
      sizeCalculation: ({ words }) => Math.min(budgetBytes, words.byteLength + 512),
      dispose: (_, key) => void this.dropped.push(key),
    });
    this.oneOffs = new OneOffs(this.held);
  }

  pack({ items, ...rest }: EligibleItems): PackedEligible {
    this.oneOffs.noteUse(rest.key, this.held.has(rest.key));
    if (this.held.get(rest.key) === items) return { ...rest, dropped: [] };
    this.held.delete(rest.key);
    this.held.set(rest.key, items);
    return { ...rest, words: items.words, dropped: this.dropped.splice(0) };
  }
}

export class EligibleReceiver {
  private readonly held = new Map<string, Bitmap>();

  unpack({ words, dropped, ...rest }: PackedEligible): EligibleItems {
    for (const key of dropped) this.held.delete(key);
    if (words) this.held.set(rest.key, Bitmap.fromWords(words));
    return { ...rest, items: this.held.get(rest.key) as Bitmap };
  }
}
