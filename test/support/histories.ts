import type { Histories } from "../../src/models/histories.js";

/** Views with no rating, a minute apart in the order given. */
export function historiesOf(lists: number[][]): Histories {
  const offsets = new Int32Array(lists.length + 1);
  for (const [user, { length }] of lists.entries()) offsets[user + 1] = offsets[user] + length;
  const items = Int32Array.from(lists.flat());
  return {
    offsets,
    items,
    types: new Int32Array(items.length),
    ratings: new Float32Array(items.length).fill(Number.NaN),
    seconds: Float64Array.from(items, (_, event) => 60 * event),
    orders: new Int32Array(items.length),
    numbers: Float64Array.from(items, (_, event) => event + 1),
    prices: new Float32Array(items.length).fill(Number.NaN),
    typeNames: ["view"],
    purchaseTypes: [],
  };
}

export const listsOf = ({ offsets, items }: Histories) =>
  Array.from(offsets.subarray(1), (end, user) => [...items.subarray(offsets[user], end)]);
