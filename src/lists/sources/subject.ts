// The items by which a training's counts are read for a shopper.

import { type Subject, subjectOf } from "../../models/facts/history-profile.js";
import type { Shopper, Weighted } from "../../shop/counts/shopper.js";

/** About what the weights of a history outside orders add up to. */
const wholeWeight = 3;

/** Orders are sets, so no line of one is the last. What is on the shopper's mind takes that part. */
export function subjectFor(
  { focus, favorites }: Shopper,
  history: number[],
  knowsOrders: boolean,
): Subject {
  if (!knowsOrders && history.length > 0) return subjectOf(history);
  const all = favorites.length > 0 ? favorites : focus;
  return { last: scaled(focus, 1), all: scaled(all, wholeWeight), length: history.length };
}

function scaled(items: Weighted, total: number): Weighted {
  const sum = items.reduce((all, [, weight]) => all + weight, 0);
  return items.map(([item, weight]) => [item, (weight * total) / sum]);
}
