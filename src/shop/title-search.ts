// The search that people get: BM25 over the live catalog's titles. Its index is made on first use.

import { setImmediate } from "node:timers/promises";
import type { Constraints } from "../constraints/constraints.js";
import type { ScoredItem } from "../engine/best-items.js";
import type { Bitmap } from "../engine/bitmap.js";
import { Bm25 } from "../search/bm25.js";
import { indicesBelow } from "../tensor/matrix.js";

const itemsPerTurn = 2_048;

export class TitleSearch {
  private readonly index = new Bm25();
  /** In the catalog's journal. Below zero nothing has been read. */
  private position = -1;
  private following?: Promise<void>;

  constructor(private readonly constraints: Constraints) {}

  /** In no order. */
  async matches(query: string, within: Bitmap): Promise<ScoredItem[]> {
    for (const { position } = this.constraints.items; this.position < position; ) {
      this.following ??= this.follow().finally(() => {
        this.following = undefined;
      });
      await this.following;
    }
    const { touched, values } = this.index.search(query);
    return touched
      .filter((item) => within.has(item))
      .map((item) => ({ item, score: values[item] }));
  }

  private async follow(): Promise<void> {
    const { items, attributes } = this.constraints;
    const { position } = items;
    let done = 0;
    for (const item of items.touchedSince(this.position) ?? indicesBelow(items.parents.length)) {
      const title = items.listed.has(item) ? attributes.column("title")?.get(item, -1) : undefined;
      this.index.put(item, title as string | undefined);
      if (++done % itemsPerTurn === 0) await setImmediate();
    }
    this.position = position;
  }
}
