// How much of a candidate's words and attributes the history's items have too.

import type { Signal } from "../signal.js";

/** An attribute is only a few of an item's many terms. */
const attributeWeight = 4;

export const words: Signal = {
  names: [
    "words shared with the last item",
    "words shared with the history",
    "attributes shared with the last item",
    "attributes shared with the history",
  ],
  of({ profile, items }) {
    const columns = this.names.map(() => new Float32Array(items.length));
    const [{ facts }, shares] = [profile, profile.terms.values];
    const { isAttribute } = facts.tables;
    for (let place = 0; place < items.length; place++) {
      const [{ offsets, terms, weights }, row] = facts.wordsOf(items[place]);
      for (let at = offsets[row], end = offsets[row + 1]; at < end; at++) {
        const term = terms[at];
        if (shares[2 * term + 1] === 0) continue;
        const weight = weights[at] * (isAttribute[term] ? attributeWeight : 1);
        columns[2 * isAttribute[term]][place] += weight * shares[2 * term];
        columns[2 * isAttribute[term] + 1][place] += weight * shares[2 * term + 1];
      }
    }
    return columns;
  },
};
