// Counts the values of the capped attributes on one page.

import { fields } from "../../constraints/attribute-table.js";
import { atomsOf, keyed, scalarOf } from "../../constraints/cells.js";
import type { Constraints } from "../../constraints/constraints.js";
import type { Bitmap } from "../../engine/bitmap.js";
import type { Cap } from "../../store/config/placement-definition.js";
import type { Scalar } from "../../store/inputs.js";

interface CountedCap extends Cap {
  counts: Map<Scalar, number>;
  valuesOf(item: number): Scalar[];
}

function fits({ most, counts, valuesOf }: CountedCap, item: number): boolean {
  return valuesOf(item).every((value) => (counts.get(value) ?? 0) < most);
}

/** Each of a list's values counts. One under a key is only the same as another under that key. */
function valuesOfOffer({ attributes, items }: Constraints, name: string, offer: number): Scalar[] {
  const parent = items.parents[offer];
  const cell = attributes.column(name)?.get(offer, parent);
  if (cell !== keyed) return atomsOf(cell).map(scalarOf);
  return [...(attributes.byName.get(name)?.keyColumns ?? [])].flatMap(([key, column]) =>
    atomsOf(column.get(offer, parent)).map((atom) => JSON.stringify([key, scalarOf(atom)])),
  );
}

export class Caps {
  /** How often caps were lifted. */
  lifts = 0;
  private caps: CountedCap[];

  /** A product has the values of those of its variants that are among `offers`. An item with no value is free. */
  constructor(constraints: Constraints, offers: Bitmap, caps: Cap[]) {
    this.caps = caps.map(({ attribute, most }) => {
      // A list shows the product's title and other fields, whatever its variants are called.
      const isField = fields.has(attribute);
      const valuesOf = (item: number): Scalar[] =>
        isField || offers.has(item)
          ? valuesOfOffer(constraints, attribute, item)
          : constraints.items
              .variantsOf(item)
              .filter((variant) => offers.has(variant))
              .flatMap((variant) => valuesOfOffer(constraints, attribute, variant));
      return { attribute, most, counts: new Map(), valuesOf };
    });
  }

  get areActive(): boolean {
    return this.caps.length > 0;
  }

  /** The values that may not come again, for each cap. */
  get full(): [attribute: string, values: Scalar[]][] {
    return this.caps.map(({ attribute, most, counts }) => [
      attribute,
      [...counts.keys()].filter((value) => (counts.get(value) ?? 0) >= most).sort(),
    ]);
  }

  /** The first cap that has no room for the item. */
  refusing(item: number): Cap | undefined {
    return this.caps.find((cap) => !fits(cap, item));
  }

  count(item: number): void {
    for (const { counts, valuesOf } of this.caps) {
      for (const value of new Set(valuesOf(item))) counts.set(value, (counts.get(value) ?? 0) + 1);
    }
  }

  /** Lifts caps until one of `items` is admitted. Where there is a choice, the earlier cap stays. */
  liftFor(items: number[]): void {
    let left = items;
    this.caps = this.caps.filter((cap) => {
      const fitting = left.filter((item) => fits(cap, item));
      if (fitting.length > 0) left = fitting;
      return fitting.length > 0;
    });
    this.lifts++;
  }
}
