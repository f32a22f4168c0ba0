// How often and how lately the shopper has bought a candidate, or looked at it.

import { type Signal, signalOf } from "../signal.js";

/** So many repeats at the shop's usual gap are mixed into each item's. */
const priorRepeats = 3;

export const habits: Signal = signalOf(
  [
    "bought before",
    "orders with it",
    "orders with it, half-life 30 days",
    "orders with it, half-life 120 days",
    "orders with it, fading by order",
    "share of recent orders with it",
    "share of orders since the first with it",
    "days since it was bought",
    "orders since it was bought",
    "days since, against the item's usual gap",
    "days since, against the shopper's own gap",
    "looks at it",
    "recent looks at it",
    "looks since",
  ],
  ({ shopper, counts }) => {
    const { repeats, repeatDays } = counts.totals;
    const usualGap = (repeatDays + 30) / (repeats + 1);
    return ({ item, slot }, values) => {
      const habit = shopper.habits.get(item);
      if (!habit) return;
      const { orders, daysSince, daysSinceFirst } = habit;
      if (orders > 0) {
        const gap =
          (counts.figures.repeatDaysAt(slot) + priorRepeats * usualGap) /
          (counts.figures.repeatsAt(slot) + priorRepeats);
        values[0] = 1;
        values[1] = Math.log(orders);
        values[2] = Math.log1p(habit.recent30);
        values[3] = Math.log1p(habit.recent120);
        values[4] = habit.recentOrders / 2;
        values[5] = habit.recent120 / (shopper.recentOrderCount + 0.5);
        values[6] = (orders - 1) / (habit.ordersSinceFirst + 1);
        values[7] = Math.log1p(daysSince) / 4;
        values[8] = Math.log1p(habit.ordersSince) / 2;
        values[9] = Math.log1p(daysSince / gap);
        if (orders > 1)
          values[10] = Math.log1p((daysSince * (orders - 1)) / (daysSinceFirst - daysSince));
      }
      if (habit.looks > 0) {
        values[11] = Math.log1p(habit.looks);
        values[12] = habit.recentLooks;
        values[13] = 1 / (1 + habit.looksSince);
      }
    };
  },
);
