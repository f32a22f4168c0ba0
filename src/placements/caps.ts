// Counts the values of the capped attributes on one page.

import type { Scalar } from "../catalog/inputs.js";
import type { Cap } from "../catalog/placement-definition.js";
import { atomsOf, scalarOf } from "../constraints/cells.js";
import type { Constraints } from "../constraints/constraints.js";

interface CountedCap extends Cap {
  counts: Map<Scalar, number>;
  valuesOf(item: number): Scalar[];
}

function fits({ most, counts, valuesOf }: CountedCap, item: number): boolean {
  return valuesOf(item).every((value) => (counts.get(value) ?? 0) < most);
}

export class Caps {
  /** How often caps were lifted. */
  lifts = 0;
  private caps: CountedCap[];

  /** They go by a listed item's own values. Each of a list's counts, and an item with none is free. */
  constructor({ attributes }: Constraints, caps: Cap[]) {
    this.caps = caps.map((cap) => {
      const column = attributes.column(cap.attribute);
      return {
        ...cap,
        counts: new Map(),
        valuesOf: (item) => atomsOf(column?.get(item, -1)).map(scalarOf),
      };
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

  admit(item: number): boolean {
    return this.caps.every((cap) => fits(cap, item));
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
