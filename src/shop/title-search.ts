// The search that people get: BM25 over the live catalog's titles. Its index is made on first use.

import { setImmediate } from "node:timers/promises";
import type { Constraints } from "../constraints/constraints.js";
import type { ScoredItem } from "../engine/best-items.js";
import type { Bitmap } from "../engine/bitmap.js";
import { Bm25 } from "../search/bm25.js";
import { indicesBelow } from "../tensor/matrix.js";
import type { Follower, LiveCopy } from "./follower.js";

const itemsPerTurn = 2_048;

/** Its position is a catalog version. */
export class TitleSearch implements LiveCopy {
  position = -1;
  private readonly index = new Bm25();
  /** How far it has read the journal of the catalog's items. */
  private journalPosition = -1;

  constructor(
    private readonly constraints: Constraints,
    private readonly follower: Follower,
  ) {}

  /** In no order. */
  async matches(query: string, within: Bitmap): Promise<ScoredItem[]> {
    await this.follower.catchUp(this, this.constraints.version);
    const { touched, values } = this.index.search(query);
    return touched
      .filter((item) => within.has(item))
      .map((item) => ({ item, score: values[item] }));
  }

  async advance(): Promise<void> {
    const { items, attributes, version } = this.constraints;
    const { position } = items;
    let done = 0;
    for (const item of items.touchedSince(this.journalPosition) ??
      indicesBelow(items.parents.length)) {
      const title = items.listed.has(item) ? attributes.column("title")?.get(item, -1) : undefined;
      this.index.put(item, title as string | undefined);
      if (++done % itemsPerTurn === 0) await setImmediate();
    }
    [this.position, this.journalPosition] = [version, position];
  }
}
