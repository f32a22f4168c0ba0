// The best items of a model that is no decoder. They keep its order unless a ranker comes after it.

import type { Source } from "../search.js";

export const suggestionCount = 48;

export const model: Source = {
  name: "the model",
  shownAs: "MODEL",
  async find(search, { eligible, masked, count }) {
    const { options, asking, signals, isAbandoned } = search;
    if (!search.model || (signals && !search.model.threads.traits.hasAdviser)) return undefined;
    const { entries, ...decoding } = await search.model[signals ? "suggestions" : "rankings"].load({
      eligible,
      options: { ...options, count: signals ? Math.max(suggestionCount, count) : count },
      query: { ...asking, masked: [...masked] },
      isAbandoned,
    });
    // A ranker can lift any item, so a list of the model's best proves nothing about the page.
    if (signals) decoding.isExact = false;
    return { items: entries.map(({ item }) => item), entries, decoding };
  },
};
