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
      // With no branch, which the processor would guess wrong for many terms.
      let wordsOfLast = 0;
      let wordsOfAll = 0;
      let attributesOfLast = 0;
      let attributesOfAll = 0;
      for (let at = offsets[row], end = offsets[row + 1]; at < end; at++) {
        const term = terms[at];
        const asAttribute = weights[at] * isAttribute[term];
        const asWord = weights[at] - asAttribute;
        wordsOfLast += asWord * shares[2 * term];
        wordsOfAll += asWord * shares[2 * term + 1];
        attributesOfLast += asAttribute * shares[2 * term];
        attributesOfAll += asAttribute * shares[2 * term + 1];
      }
      values[0] = wordsOfLast;
      values[1] = wordsOfAll;
      values[2] = attributeWeight * attributesOfLast;
      values[3] = attributeWeight * attributesOfAll;
    };
  },
);
