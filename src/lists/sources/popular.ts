// What is wanted now. It also fills up what the other sources leave, so every list ends with it.

import { demandIn } from "../../shop/counts/markets.js";
import { isRanked, type Source } from "../search.js";

const [steadyCount, suddenCount] = [16, 8];

export const popular: Source = {
  name: "popularity",
  shownAs: "POPULAR",
  find(search, { eligible, masked, lacking }) {
    const isFinal = !isRanked(search);
    const count = isFinal ? lacking : Math.max(steadyCount, lacking);
    if (count === 0) return undefined;
    const { days, options } = search.request;
    const entries = demandIn(search.counts, options?.market).best(
      "liked",
      eligible.items,
      masked,
      count,
    );
    // Beside plain counts of people, a faded one would mislead.
    const isScored = isFinal && days == null;
    return { items: entries.map(({ item }) => item), entries: isScored ? entries : undefined };
  },
};

/** So that an item that takes off this afternoon is a candidate for everyone. */
export const wantedToday: Source = {
  name: "today's popularity",
  shownAs: "POPULAR",
  find(search, { eligible, masked }) {
    if (!isRanked(search)) return undefined;
    return {
      items: demandIn(search.counts, search.request.options?.market)
        .best("today", eligible.items, masked, suddenCount)
        .map(({ item }) => item),
    };
  },
};
