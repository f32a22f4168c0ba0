// What an attribute holds, for people who write rules.

import { BestItems } from "../engine/best-items.js";
import type { Scalar } from "../store/inputs.js";
import type { Attribute } from "./attribute-table.js";
import { atomsOf, isNull, scalarOf } from "./cells.js";

export interface CommonValue {
  value: Scalar;
  count: number;
}

export function countHolders({ column }: Attribute): number {
  let holders = 0;
  for (const [cell, count] of column.entries()) if (!isNull(cell)) holders += count;
  return holders;
}

/** Most common first. A list's elements count one by one, and so do the values under keys. */
export function commonValues({ column, keyColumns }: Attribute, take: number): CommonValue[] {
  const counts = new Map<Scalar, number>();
  for (const source of [column, ...keyColumns.values()]) {
    for (const [cell, count] of source.entries()) {
      for (const value of new Set(atomsOf(cell).map(scalarOf))) {
        counts.set(value, (counts.get(value) ?? 0) + count);
      }
    }
  }
  const values = [...counts.keys()];
  const best = new BestItems(take);
  for (const [at, value] of values.entries()) best.offer(at, counts.get(value) ?? 0);
  return best.best().map(({ item, score }) => ({ value: values[item], count: score }));
}
