// A model's own best items, in its own order, where no ranker comes after it.

import type { Source } from "../search.js";

export const model: Source = {
  name: "the model",
  shownAs: "MODEL",
  async find(search, { eligible, masked, count }) {
    const { options, asking, isAbandoned } = search;
    if (!search.model || search.signals) return undefined;
    const { entries, ...decoding } = await search.model.rankings.load({
      eligible,
      options: { ...options, count },
      query: { ...asking, masked: [...masked] },
      isAbandoned,
    });
    return { items: entries.map(({ item }) => item), entries, decoding };
  },
};
