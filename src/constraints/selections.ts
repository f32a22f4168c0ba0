// A cache of the offers that pass a set or a filter. A write costs nothing here: whoever next asks
// for a selection tests just the items that were touched since.

import { LRUCache } from "lru-cache";
import { Bitmap } from "../engine/bitmap.js";
import { OneOffs } from "../engine/one-offs.js";
import type { ItemIndex } from "./item-index.js";

/** An offer is a variant, or an item that has none. A selection's bitmaps are never changed. */
export interface Selection {
  offers: Bitmap;
  /** The roots that have one of those offers. */
  items: Bitmap;
  /** The sets whose definitions it was made from, not counting those that they use. */
  setIds: readonly string[];
  position: number;
  validFromMs: number;
  validUntilMs: number;
}

/** The offers that pass, and until when that holds. */
export type Passed = Pick<Selection, "offers" | "validUntilMs">;
type Select = (within: Bitmap) => Passed;

export class Selections {
  private readonly cache: LRUCache<string, Selection>;
  private readonly oneOffs: OneOffs;

  constructor(
    private readonly index: ItemIndex,
    budgetBytes: number,
  ) {
    this.cache = new LRUCache({
      maxSize: budgetBytes,
      sizeCalculation: ({ offers, items }, key) =>
        offers.words.byteLength + items.words.byteLength + key.length + 512,
    });
    this.oneOffs = new OneOffs(this.cache);
  }

  /** For a request's filter, not a saved set. One request may ask several times, all at one moment. */
  noteUse(key: string, nowMs: number): void {
    const selection = this.cache.peek(key);
    if (selection?.validFromMs !== nowMs) this.oneOffs.noteUse(key, selection !== undefined);
  }

  /** The cached selection, if it has not expired and no write has touched an item since. */
  current(key: string, nowMs: number): Selection | undefined {
    const selection = this.unexpired(key, nowMs);
    return selection?.position === this.index.position ? selection : undefined;
  }

  refresh(key: string, setIds: readonly string[], nowMs: number, select: Select): Selection {
    const { index } = this;
    const before = this.unexpired(key, nowMs);
    const touched = before && index.touchedSince(before.position);
    const { offers, validUntilMs } = select(
      touched ? bitmapOf(touched.filter((item) => index.offers.has(item))) : index.offers,
    );
    const moment = { setIds, position: index.position, validFromMs: nowMs };
    const selection =
      before && touched
        ? {
            ...moment,
            offers: patched(before.offers, touched, (item) => offers.has(item)),
            items: patched(before.items, touched, (item) => index.hasOfferIn(item, offers)),
            validUntilMs: Math.min(validUntilMs, before.validUntilMs),
          }
        : { ...moment, offers: offers.clone(), items: index.itemsOf(offers), validUntilMs };
    this.cache.set(key, selection);
    return selection;
  }

  forget(setIds: Set<string>): void {
    for (const [key, selection] of [...this.cache]) {
      if (selection.setIds.some((id) => setIds.has(id))) this.cache.delete(key);
    }
  }

  /** The start of its validity is checked too, since a clock can be set back. */
  private unexpired(key: string, nowMs: number): Selection | undefined {
    const selection = this.cache.get(key);
    const holds = selection && selection.validFromMs <= nowMs && nowMs < selection.validUntilMs;
    return holds ? selection : undefined;
  }
}

/** The shortest bitmap that holds these items, since every step of a rule walks all of it. */
function bitmapOf(items: number[]): Bitmap {
  const last = items.reduce((a, b) => Math.max(a, b), 0);
  const bitmap = Bitmap.fromWords(new Uint32Array((last >>> 5) + 1));
  for (const item of items) bitmap.add(item);
  return bitmap;
}

/** Gives the same bitmap if no bit changes, so that what was built from it stays valid. */
function patched(bitmap: Bitmap, items: number[], isMember: (item: number) => boolean): Bitmap {
  const turned = items.filter((item) => bitmap.has(item) !== isMember(item));
  if (turned.length === 0) return bitmap;
  const copy = bitmap.clone();
  for (const item of turned) copy.flip(item);
  return copy;
}
