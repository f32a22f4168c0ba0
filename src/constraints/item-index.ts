// Which items exist, how variants belong to them, and which of them writes have touched.

import type { LiveItem } from "../catalog/changes.js";
import { Bitmap, numbersIn } from "../engine/bitmap.js";
import { grown } from "../engine/grow.js";

// A reader that is further behind than this starts again, which is then no slower.
const journalLength = 16_384;

export class ItemIndex {
  readonly ids: string[] = [];
  /** -1 for an item that is not a variant. */
  parents: Int32Array = new Int32Array(0);
  /** What a list can hold: every item that is not a variant. */
  readonly listed = new Bitmap();
  /** What rules are tested on: every variant, and every item that has none. */
  readonly offers = new Bitmap();
  readonly blocked = new Bitmap();
  private readonly numbers = new Map<string, number>();
  private readonly variants = new Map<number, Set<number>>();
  private journal: number[] = [];
  private journalStart = 0;

  /** Undefined if there is no such item now. */
  numberOf(id: string): number | undefined {
    return this.numbers.get(id);
  }

  /** The items that stand in a list for these IDs: a variant's is its parent, and an unknown has none. */
  listedAs(ids: readonly string[]): number[] {
    const items = ids.map((id) => this.numbers.get(id)).filter((item) => item !== undefined);
    return items.map((item) => this.rootOf(item));
  }

  rootOf(item: number): number {
    return this.parents[item] < 0 ? item : this.parents[item];
  }

  variantsOf(item: number): Iterable<number> {
    return this.variants.get(item) ?? [];
  }

  /** These items and their variants. */
  withVariants(items: Iterable<number>): Bitmap {
    const covered = new Bitmap();
    for (const item of items) {
      covered.add(item);
      for (const variant of this.variantsOf(item)) covered.add(variant);
    }
    return covered;
  }

  /** The listed items that have one of these offers. */
  itemsOf(offers: Bitmap): Bitmap {
    const items = offers.new_intersection(this.listed);
    if (this.variants.size === 0) return items;
    for (const variant of numbersIn(offers.new_difference(this.listed))) {
      items.add(this.parents[variant]);
    }
    return items;
  }

  put({ number, id, parentNumber, deleted, blocked }: LiveItem): void {
    this.parents = grown(this.parents, Math.max(number, parentNumber ?? 0) + 1, -1);
    const [before, after] = [this.parents[number], parentNumber ?? -1];
    this.ids[number] = id;
    this.parents[number] = after;
    if (deleted) this.numbers.delete(id);
    else this.numbers.set(id, number);
    assign(this.listed, number, !deleted && after < 0);
    assign(this.blocked, number, blocked);

    if (before !== after) {
      this.variants.get(before)?.delete(number);
      if (this.variants.get(before)?.size === 0) this.variants.delete(before);
      if (after >= 0) this.variants.set(after, (this.variants.get(after) ?? new Set()).add(number));
    }
    for (const item of new Set([number, before, after])) {
      if (item < 0) continue;
      assign(
        this.offers,
        item,
        this.parents[item] >= 0 || (this.listed.has(item) && !this.variants.has(item)),
      );
      this.touch(item);
    }
  }

  touch(item: number): void {
    if (this.journal.push(item) < 2 * journalLength) return;
    this.journal = this.journal.slice(journalLength);
    this.journalStart += journalLength;
  }

  /** Grows with every touch. */
  get position(): number {
    return this.journalStart + this.journal.length;
  }

  /** Whole families: each touched item, its parent and that one's variants. Undefined if unknown. */
  touchedSince(position: number): Bitmap | undefined {
    if (position < this.journalStart) return undefined;
    const touched = this.journal.slice(position - this.journalStart);
    return this.withVariants(new Set(touched.map((item) => this.rootOf(item))));
  }
}

function assign(bitmap: Bitmap, item: number, isMember: boolean): void {
  if (isMember) bitmap.add(item);
  else if (bitmap.has(item)) bitmap.remove(item);
}
