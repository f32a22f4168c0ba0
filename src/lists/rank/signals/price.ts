// What a piece of the candidate sold for last, and that against what the shopper tends to buy.

import type { Weighted } from "../../../shop/counts/shopper.js";
import { type Signal, signalOf } from "../signal.js";

export const price: Signal = signalOf(
  ["price", "price against the favorites'", "price against the focus's"],
  ({ shopper, counts }) => {
    const meanOf = (items: Weighted): number => {
      let [sum, total] = [0, 0];
      for (const [item, weight] of items) {
        const logPrice = counts.figures.logPriceAt(counts.slotOf(item));
        if (!Number.isNaN(logPrice)) [sum, total] = [sum + weight * logPrice, total + weight];
      }
      return sum / total;
    };
    const [usual, focused] = [meanOf(shopper.favorites), meanOf(shopper.focus)];
    return ({ slot }, values) => {
      if (slot < 0) return;
      const logPrice = counts.figures.logPriceAt(slot);
      // Where a price is not known, NaN turns into 0.
      values[0] = logPrice / 3 || 0;
      values[1] = Math.abs(logPrice - usual) / 2 || 0;
      values[2] = Math.abs(logPrice - focused) / 2 || 0;
    };
  },
);
