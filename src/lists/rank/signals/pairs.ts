// How strongly a candidate goes with what is on the shopper's mind, and with what they buy most.

import { type Signal, signalOf } from "../signal.js";

const sorts = ["bought with the focus", "looked at after the focus", "bought with the favorites"];

export const pairs: Signal = signalOf(
  sorts.flatMap((sort) => [`${sort}: share`, `${sort}: cosine`, `${sort}: best cosine`]),
  ({ affinities }) => {
    const all = [affinities.withFocus, affinities.afterFocus, affinities.withFavorites];
    return ({ slot }, values) => {
      for (let at = 0; at < all.length; at++) {
        const share = all[at].shareOf(slot);
        if (share === 0) continue;
        values[3 * at] = Math.log1p(50 * share) / 3;
        values[3 * at + 1] = Math.log1p(50 * all[at].cosineOf(slot)) / 3;
        values[3 * at + 2] = Math.log1p(10 * all[at].bestCosineOf(slot)) / 2;
      }
    };
  },
);
