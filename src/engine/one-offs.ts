// The keys that a cache has been asked for only once. Rules that never come again would fill its
// whole budget, and push out what is in use.

import { LRUCache } from "lru-cache";

const mostKept = 1024;

export class OneOffs {
  private readonly keys: LRUCache<string, true>;

  constructor(cache: { delete(key: string): unknown }) {
    this.keys = new LRUCache({
      max: mostKept,
      dispose: (_, key, reason) => void (reason === "evict" && cache.delete(key)),
    });
  }

  noteUse(key: string, isAgain: boolean): void {
    if (isAgain) this.keys.delete(key);
    else this.keys.set(key, true);
  }
}
