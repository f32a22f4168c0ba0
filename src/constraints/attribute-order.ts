// The catalog in the order of one attribute. It is sorted once. The items that writes touch after that
// are kept beside it, and merged in when there are many.

import { type Bitmap, fixedSize, numbersIn } from "../engine/bitmap.js";
import type { Ordering } from "../store/config/placement-definition.js";
import { fields } from "./attribute-table.js";
import { type Atom, atomsOf, Time } from "./cells.js";
import type { Constraints } from "./constraints.js";

type SortKey = number | string;

/** Texts that are the same up to here count as equal, so that no description is held twice. */
const mostCharacters = 100;

/** Its entries are offers, so a product stands where the first of its variants that passes a filter does. */
export class AttributeOrder {
  private keys: (SortKey | undefined)[] = []; // [offer]
  /** The offers that have a value, as of the last merge. */
  private order: Int32Array = new Int32Array(0);
  private readonly moved = new Set<number>();
  private position = -1;

  constructor(
    private readonly constraints: Pick<Constraints, "items" | "attributes">,
    private readonly ordering: Ordering,
    private readonly mostMoved = 256,
    /** A set of up to this size is sorted by itself, which is quicker than finding it in the order. */
    private readonly mostSorted = 1024,
  ) {}

  /** The first of the `eligible` items, by their `offers`. Those with no value are left out. */
  first(count: number, eligible: Bitmap, offers: Bitmap, masked: ReadonlySet<number>): number[] {
    this.catchUp();
    const { items } = this.constraints;
    const isOpen = (offer: number): boolean =>
      offers.has(offer) && eligible.has(items.rootOf(offer)) && !masked.has(items.rootOf(offer));
    let found: number[];
    if (fixedSize(eligible) <= this.mostSorted) {
      const all = [...numbersIn(eligible)].flatMap((item) => [item, ...items.variantsOf(item)]);
      found = all.filter(isOpen);
    } else {
      found = [...this.moved].filter(isOpen);
      const roots = new Set<number>();
      for (let at = 0; at < this.order.length && roots.size < count; at++) {
        const offer = this.order[at];
        if (!isOpen(offer) || this.moved.has(offer)) continue;
        found.push(offer);
        roots.add(items.rootOf(offer));
      }
    }
    return [...new Set(this.sorted(found).map((offer) => items.rootOf(offer)))].slice(0, count);
  }

  private catchUp(): void {
    const { items } = this.constraints;
    if (this.position === items.position) return;
    const touched = items.touchedSince(this.position);
    if (!touched) {
      this.keys = new Array(items.parents.length);
      this.order = new Int32Array(0);
    }
    const due = touched ?? [...numbersIn(items.offers)];
    for (const offer of due) this.keys[offer] = this.keyOf(offer);
    if (touched) for (const offer of touched) this.moved.add(offer);
    if (!touched || this.moved.size > this.mostMoved) this.merge(touched ? [...this.moved] : due);
    this.position = items.position;
  }

  private merge(moved: number[]): void {
    const incoming = this.sorted(moved);
    const merged = new Int32Array(this.order.length + incoming.length);
    let [length, next] = [0, 0];
    for (const offer of this.order) {
      if (this.moved.has(offer)) continue;
      while (next < incoming.length && this.compare(incoming[next], offer) < 0)
        merged[length++] = incoming[next++];
      merged[length++] = offer;
    }
    while (next < incoming.length) merged[length++] = incoming[next++];
    this.order = merged.subarray(0, length);
    this.moved.clear();
  }

  private sorted(offers: number[]): number[] {
    return offers
      .filter((offer) => this.keys[offer] !== undefined)
      .sort((a, b) => this.compare(a, b));
  }

  /** Ties go to the item that was created first. */
  private compare(a: number, b: number): number {
    const { items } = this.constraints;
    const byKey = this.compareKeys(this.keys[a] as SortKey, this.keys[b] as SortKey);
    return byKey || items.rootOf(a) - items.rootOf(b);
  }

  /** In either direction, numbers and times come before texts such as "on request". */
  private compareKeys(a: SortKey, b: SortKey): number {
    if (a === b) return 0;
    if (typeof a !== typeof b) return typeof a === "number" ? -1 : 1;
    return a < b === (this.ordering.direction === "ASC") ? -1 : 1;
  }

  /** Of a list, the element that comes first. */
  private keyOf(offer: number): SortKey | undefined {
    const { items, attributes } = this.constraints;
    const { attribute, key } = this.ordering;
    if (!items.offers.has(offer)) return undefined;
    // A list shows the product's own fields, and a new size does not make an old product new.
    const holder = fields.has(attribute) ? items.rootOf(offer) : offer;
    const cell = attributes.column(attribute, key)?.get(holder, items.parents[holder]);
    const keys = atomsOf(cell).map(sortKeyOf);
    return keys.sort((a, b) => this.compareKeys(a, b))[0];
  }
}

function sortKeyOf(atom: Atom): SortKey {
  if (atom instanceof Time) return atom.ms;
  if (typeof atom !== "string") return Number(atom);
  // Without its accents, "Éclair" stands among the words that begin with E.
  return atom.slice(0, mostCharacters).normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
}
