// How much of a candidate's words and attributes the history's items have too.

import { type Signal, signalOf } from "../signal.js";

/** An attribute is only a few of an item's many terms. */
const attributeWeight = 4;

export const words: Signal = signalOf(
  [
    "words shared with the last item",
    "words shared with the history",
    "attributes shared with the last item",
    "attributes shared with the history",
  ],
  ({ profile }) => {
    if (!profile) return undefined;
    const [{ facts }, shares] = [profile, profile.terms.values];
    const { isAttribute } = facts.tables;
    return ({ item }, values) => {
      const [{ offsets, terms, weights }, row] = facts.wordsOf(item);
      for (let at = offsets[row], end = offsets[row + 1]; at < end; at++) {
        const term = terms[at];
        if (shares[2 * term] === 0 && shares[2 * term + 1] === 0) continue;
        const weight = weights[at] * (isAttribute[term] ? attributeWeight : 1);
        values[2 * isAttribute[term]] += weight * shares[2 * term];
        values[2 * isAttribute[term] + 1] += weight * shares[2 * term + 1];
      }
    };
  },
);
