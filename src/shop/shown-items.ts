// The items that lists have shown lately, so that most pages need no second trip to the database.

import type DataLoader from "dataloader";
import { LRUCache } from "lru-cache";
import type { ItemIndex } from "../constraints/item-index.js";
import type { ShortItem } from "../store/catalog/item-parts.js";

/** An item takes about as much memory as its JSON and this much more. */
const [budgetBytes, bytesPerItem] = [32 * 1024 * 1024, 512];

export class ShownItems {
  private readonly cache = new LRUCache<number, ShortItem>({
    maxSize: budgetBytes,
    sizeCalculation: (item) =>
      JSON.stringify([item.title, item.description, item.attributes]).length + bytesPerItem,
  });
  private position = 0;

  constructor(
    private readonly index: ItemIndex,
    private readonly stored: DataLoader<number, ShortItem | undefined>,
  ) {}

  /** They are at least as new as this process's catalog. Undefined stands for a deleted one. */
  async read(numbers: number[]): Promise<(ShortItem | undefined)[]> {
    const { cache, index } = this;
    const touched = index.touchedSince(this.position);
    if (!touched) cache.clear();
    for (const number of touched ?? []) cache.delete(number);
    const { position } = index;
    this.position = position;
    const items = await Promise.all(
      numbers.map((number) => cache.get(number) ?? this.stored.load(number)),
    );
    // After a write in the meantime, what was read may already be out of date.
    if (index.position !== position) return items;
    for (const item of items)
      if (item && !item.leftOut && !cache.has(item.number)) cache.set(item.number, item);
    return items;
  }
}
