// Who is asking, and for what. These are the same for all candidates, and let the ranker weigh the
// other signals differently for a regular, a newcomer or a cart.

import { type Signal, signalOf } from "../signal.js";

export const shopper: Signal = signalOf(
  [
    "is a cart",
    "items in focus",
    "the shopper's orders",
    "the shopper's looks",
    "lines in the shopper's orders",
    "share of the shopper's lines that were repeats",
    "days since the shopper's last order",
    "days since the shopper's last event",
    "share of the focus that was bought before",
  ],
  ({ shopper: { cart, focus, orderAges, looks, lines, habits, daysAway } }) => {
    let bought = 0;
    for (const { orders } of habits.values()) bought += Math.sign(orders);
    const own = Float32Array.from([
      Math.sign(cart.length),
      Math.log1p(focus.length) / 2,
      Math.log1p(orderAges.length) / 3,
      Math.log1p(Math.min(looks, 100)) / 4,
      Math.log1p(lines / (orderAges.length || 1)) / 4,
      (lines - bought) / (lines + 5),
      Math.log1p(orderAges[0] ?? 0) / 4,
      Math.log1p(daysAway) / 4,
      focus.filter(([item]) => habits.get(item)?.orders).length / (focus.length || 1),
    ]);
    return (_, values) => {
      for (let at = 0; at < own.length; at++) values[at] = own[at];
    };
  },
);
