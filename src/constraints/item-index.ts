// Which items exist, how variants belong to them, and which of them writes have touched.

import { Bitmap, numbersIn } from "../engine/bitmap.js";
import { grown } from "../engine/grow.js";
import { IdTable } from "../search/id-table.js";
import type { LiveItem } from "../store/catalog/item-types.js";
import { Aliases } from "./aliases.js";
import { IdColumn } from "./id-column.js";
import { LastVariants } from "./last-variants.js";
import { Variants } from "./variants.js";

// The journal lists the items that writes have touched. A cache that is further behind than this is
// rebuilt, which is then no slower than catching up.
const journalLength = 16_384;

export class ItemIndex {
  /** -1 for an item that is not a variant. */
  parents: Int32Array = new Int32Array(0);
  /** What a list can hold: every item that is not a variant. */
  readonly roots = new Bitmap();
  /** What rules are tested on: every variant, and every item that has none. */
  readonly offers = new Bitmap();
  private readonly blocks = new Bitmap();
  private blockedFamilies?: Bitmap;
  private readonly unlistings = new Bitmap();
  private unlistedFamilies?: Bitmap;
  private readonly aliases = new Aliases();
  private readonly ids = new IdTable();
  readonly idColumn = new IdColumn(this.ids.texts);
  private readonly deleted = new Bitmap();
  private readonly variants = new Variants();
  private readonly lastVariants = new LastVariants();
  private journal: number[] = [];
  private journalStart = 0;

  /** Undefined if no item has this ID or alias now. */
  numberOf(id: string): number | undefined {
    const item = this.everNumberOf(id);
    return item < 0 || this.deleted.has(item) ? undefined : item;
  }

  /** Also works for a deleted item. */
  idOf(item: number): string {
    return this.ids.texts.get(item);
  }

  /** Its ID, and then its aliases. */
  namesOf(item: number): string[] {
    const names = [this.idOf(item)];
    for (const alias of this.aliases.of(item)) names.push(this.idOf(alias));
    return names;
  }

  /** The items that stand in a list for these IDs: a variant's is its parent, and an unknown has none. */
  rootsOf(ids: readonly string[]): number[] {
    const items = ids.map((id) => this.numberOf(id)).filter((item) => item !== undefined);
    return items.map((item) => this.rootOf(item));
  }

  /** The roots that an `exclude` with these IDs leaves out. */
  excludedBy(ids: readonly string[]): number[] {
    const left = ids.flatMap((id) => this.productsLeftBy(this.everNumberOf(id)));
    return [...this.rootsOf(ids), ...left.map((item) => this.rootOf(item))];
  }

  isRoot(item: number): boolean {
    return this.roots.has(item);
  }

  rootOf(item: number): number {
    return this.parents[item] < 0 ? item : this.parents[item];
  }

  variantsOf(item: number): number[] {
    return this.variants.of(item);
  }

  /** The variants that a product had last, if it has none now. They may be deleted or elsewhere. */
  lastVariantsOf(item: number): readonly number[] {
    return this.variants.has(item) ? [] : this.lastVariants.of(item);
  }

  /** The products with no variants now whose last ones all have one of these IDs. */
  emptiedOf(ids: Iterable<string>): Bitmap {
    return this.emptiedOfItems(new Set(Array.from(ids, (id) => this.everNumberOf(id))));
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

  /** The items that have these IDs, and their variants. */
  named(ids: Iterable<string>): Bitmap {
    return this.withVariants([...ids].flatMap((id) => this.numberOf(id) ?? []));
  }

  /** The roots that have one of these offers. */
  itemsOf(offers: Bitmap): Bitmap {
    const items = offers.new_intersection(this.roots);
    if (this.variants.count === 0) return items;
    for (const variant of numbersIn(offers.new_difference(this.roots))) {
      items.add(this.parents[variant]);
    }
    return items;
  }

  /** Whether `itemsOf` would hold this item. */
  hasOfferIn(item: number, offers: Bitmap): boolean {
    if (!this.roots.has(item)) return false;
    return offers.has(item) || this.variantsOf(item).some((variant) => offers.has(variant));
  }

  /**
   * A blocked item takes its variants with it, and a product does not come back on offer by losing
   * its blocked variants. Not to be changed.
   */
  get blocked(): Bitmap {
    if (!this.blockedFamilies) {
      const named = new Set(numbersIn(this.blocks));
      this.blockedFamilies = this.withVariants(named).union(this.emptiedOfItems(named));
    }
    return this.blockedFamilies;
  }

  /** An unlisted item takes its variants with it. Not to be changed. */
  get unlisted(): Bitmap {
    this.unlistedFamilies ??= this.withVariants(numbersIn(this.unlistings));
    return this.unlistedFamilies;
  }

  /** The former variants whose blocks hold for this product. Empty if it has a block of its own. */
  blockedThrough(item: number): readonly number[] {
    const variants = this.lastVariantsOf(item);
    const isBlocked = (one: number): boolean => this.blocks.has(one);
    return !isBlocked(item) && !isBlocked(this.rootOf(item)) && variants.every(isBlocked)
      ? variants
      : [];
  }

  put(item: LiveItem): void {
    const { number, id, parentNumber, lastVariants, deleted, blocked, aliasOf } = item;
    this.parents = grown(this.parents, Math.max(number, parentNumber ?? 0) + 1, -1);
    const before = this.parents[number];
    const after = parentNumber ?? -1;
    this.ids.put(number, id);
    this.parents[number] = after;
    assign(this.deleted, number, deleted);
    assign(this.roots, number, !deleted && after < 0);
    const hasLost = this.lastVariants.put(number, deleted ? [] : (lastVariants ?? []));
    if (hasLost || before !== after || blocked !== this.blocks.has(number))
      this.blockedFamilies = undefined;
    assign(this.blocks, number, blocked);
    const isUnlisted = !deleted && item.listed === false;
    if (before !== after || isUnlisted !== this.unlistings.has(number))
      this.unlistedFamilies = undefined;
    assign(this.unlistings, number, isUnlisted);
    for (const named of this.aliases.put(number, aliasOf ?? null))
      if (named < this.parents.length) this.touch(named);

    if (before !== after && before >= 0) this.variants.remove(before, number);
    if (before !== after && after >= 0) this.variants.add(after, number);
    this.review(number);
    if (before >= 0) this.review(before);
    if (after >= 0 && after !== before) this.review(after);
  }

  /** Also for a deleted variant, which can still decide whether its former product passes. */
  touchId(id: string): void {
    const item = this.everNumberOf(id);
    if (item >= 0) this.touch(item);
  }

  touch(item: number): void {
    if (this.journal.push(item, ...this.productsLeftBy(item)) < 2 * journalLength) return;
    this.journal = this.journal.slice(journalLength);
    this.journalStart += journalLength;
  }

  /** How many touches there have been. A cache keeps this, to ask later what it has missed. */
  get position(): number {
    return this.journalStart + this.journal.length;
  }

  /** Each touched item, or a variant's parent. Undefined if the journal no longer reaches back. */
  rootsTouchedSince(position: number): Set<number> | undefined {
    if (position < this.journalStart) return undefined;
    const touched = this.journal.slice(position - this.journalStart);
    return new Set(touched.map((item) => this.rootOf(item)));
  }

  /** The same, with all the variants of each. */
  touchedSince(position: number): number[] | undefined {
    const roots = this.rootsTouchedSince(position);
    return roots && [...roots].flatMap((root) => [root, ...this.variantsOf(root)]);
  }

  /** Also of a deleted item. -1 if there never was one. */
  private everNumberOf(id: string): number {
    return this.aliases.itemBehind(this.ids.find(id));
  }

  /** The products that have no variants now, and had this one among their last. */
  private productsLeftBy(variant: number): number[] {
    return this.lastVariants.productsLeftBy(variant).filter((item) => !this.variants.has(item));
  }

  private emptiedOfItems(variants: ReadonlySet<number>): Bitmap {
    const products = new Set([...variants].flatMap((variant) => this.productsLeftBy(variant)));
    const isEmptied = (product: number): boolean =>
      this.lastVariants.of(product).every((variant) => variants.has(variant));
    return new Bitmap([...products].filter(isEmptied));
  }

  private review(item: number): void {
    const isOffer = this.parents[item] >= 0 || (this.roots.has(item) && !this.variants.has(item));
    assign(this.offers, item, isOffer);
    this.touch(item);
  }
}

function assign(bitmap: Bitmap, item: number, isMember: boolean): void {
  if (isMember) bitmap.add(item);
  else if (bitmap.has(item)) bitmap.remove(item);
}
