// Counts the values of the capped attributes on one page.

import type { Scalar } from "../catalog/inputs.js";
import type { Cap } from "../catalog/placement-definition.js";
import { atomsOf, scalarOf } from "../constraints/cells.js";
import type { Constraints } from "../constraints/constraints.js";

export class Caps {
  isLifted = false;
  private readonly caps: {
    most: number;
    counts: Map<Scalar, number>;
    valuesOf(item: number): Scalar[];
  }[];

  /** They go by a listed item's own values. Each of a list's counts, and an item with none is free. */
  constructor({ attributes }: Constraints, caps: Cap[]) {
    this.caps = caps.map(({ attribute, most }) => {
      const column = attributes.column(attribute);
      return {
        most,
        counts: new Map(),
        valuesOf: (item) => atomsOf(column?.get(item, -1)).map(scalarOf),
      };
    });
  }

  get areActive(): boolean {
    return this.caps.length > 0 && !this.isLifted;
  }

  /** The values that may not come again, for each cap. */
  get full(): Scalar[][] {
    if (this.isLifted) return [];
    return this.caps.map(({ most, counts }) =>
      [...counts.keys()].filter((value) => (counts.get(value) ?? 0) >= most).sort(),
    );
  }

  admit(item: number): boolean {
    return (
      this.isLifted ||
      this.caps.every(({ most, counts, valuesOf }) =>
        valuesOf(item).every((value) => (counts.get(value) ?? 0) < most),
      )
    );
  }

  count(item: number): void {
    for (const { counts, valuesOf } of this.caps) {
      for (const value of new Set(valuesOf(item))) counts.set(value, (counts.get(value) ?? 0) + 1);
    }
  }

  lift(): void {
    this.isLifted = true;
  }
}
