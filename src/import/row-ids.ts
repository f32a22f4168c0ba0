// Gives a row of events an ID from its cells and its number among identical rows.

import { hash } from "node:crypto";
import type { RepeatFilter } from "./repeats.js";

/**
 * What a row is known by. Stored IDs depend on this: after a change, every file would be imported a
 * second time. So these are as the file has them, whatever the event makes of them.
 */
export type RowKey = [
  userId: string,
  itemId: string,
  type: string,
  rating: number | undefined,
  amount: number | undefined,
  timeMs: number | undefined,
];

/** Best first: the columns that a row's amount is from, unless --map names one for the value. */
export const amountColumns = [
  ...["value", "eventvalue", "quantity", "qty", "lineitemquantity"],
  ...["price", "unitprice", "amount"],
];

function hashOf(key: RowKey): string {
  return hash("sha256", JSON.stringify(key), "base64url").slice(0, 20);
}

export class RowIds {
  private readonly repeating = new Set<string>();

  constructor(private readonly filter: RepeatFilter) {}

  see(key: RowKey): void {
    const [userId, itemId, , , , timeMs] = key;
    // Fewer fields cost less than the hash, and only raise more false alarms.
    if (this.filter.mayRepeat(`${userId} ${itemId} ${timeMs}`)) this.repeating.add(hashOf(key));
  }

  /** For one more pass over the rows that were seen. */
  numbering(): (key: RowKey) => string {
    const counts = new Map<string, number>();
    return (key) => {
      const hashed = hashOf(key);
      const number = counts.get(hashed) ?? 0;
      if (this.repeating.has(hashed)) counts.set(hashed, number + 1);
      return `${hashed}.${number}`;
    };
  }
}

/** That of the first row with this key. */
export function firstRowId(key: RowKey): string {
  return `${hashOf(key)}.0`;
}
