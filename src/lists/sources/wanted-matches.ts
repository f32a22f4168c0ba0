// The most wanted of a search's matches, where those are too many to rank them all.

import type { Source } from "../search.js";

const leastCount = 200;

export const wantedMatches: Source = {
  name: "the most wanted matches",
  shownAs: "COUNTS",
  find({ counts }, { eligible, masked, count }) {
    const best = counts.best("liked", eligible.items, masked, Math.max(leastCount, count));
    return { items: best.map(({ item }) => item) };
  },
};
