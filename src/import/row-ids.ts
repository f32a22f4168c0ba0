// Gives a row of events an ID from its cells and its number among identical rows. Stored IDs depend
// on all of this: after a change, every file would be imported a second time.

import { hash } from "node:crypto";
import type { RepeatFilter } from "./repeats.js";

/** The cells that a row's ID can be made from, as the file has them. */
export interface RowKey {
  userId: string;
  itemId: string;
  /** Empty if no column gives one. */
  type: string;
  timeMs?: number;
  /** Where the day has a column of its own. */
  dayMs?: number;
  /** By field. */
  numbers: Record<string, number | undefined>;
}

/** Which amount and default type go into an ID. An earlier import's flags may have chosen others. */
export interface Keying {
  amountField: string;
  usualType: string;
  /** What release 0.1 took for the type in place of its column, and how much it read of the time. */
  misreading?: { type?: string; time?: "day" | "none" };
}

/** Best first: the columns that a row's amount is from, unless --map names one for the value. */
export const amountColumns = [
  ...["value", "eventvalue", "quantity", "qty", "lineitemquantity"],
  ...["price", "unitprice", "amount"],
];

function hashOf(key: RowKey, keying: Keying): string {
  const { userId, itemId, numbers } = key;
  const { type = key.type, time } = keying.misreading ?? {};
  const timeMs = time === undefined ? key.timeMs : time === "day" ? key.dayMs : undefined;
  const amount = numbers[keying.amountField];
  const fields = [userId, itemId, type || keying.usualType, numbers.rating, amount, timeMs];
  return hash("sha256", JSON.stringify(fields), "base64url").slice(0, 20);
}

/** The ID of the first row with this key. */
export function firstRowId(key: RowKey, keying: Keying): string {
  return `${hashOf(key, keying)}.0`;
}

/** The same for all rows that any keying may take for identical. */
function placeOf({ userId, itemId, timeMs }: RowKey): string {
  return `${userId} ${itemId} ${timeMs}`;
}

export class RowIds {
  private readonly repeating = new Set<string>();

  constructor(private readonly filter: RepeatFilter) {}

  see(key: RowKey): void {
    const place = placeOf(key);
    if (this.filter.mayRepeat(place)) this.repeating.add(place);
  }

  /** For one more pass over the rows that were seen. */
  numbering(keying: Keying): (key: RowKey) => string {
    const counts = new Map<string, number>();
    return (key) => {
      const hashed = hashOf(key, keying);
      const number = counts.get(hashed) ?? 0;
      if (keying.misreading || this.repeating.has(placeOf(key))) counts.set(hashed, number + 1);
      return `${hashed}.${number}`;
    };
  }
}
