// The beam search along the trie of the eligible items. It alone reaches any item under any rule, at
// a cost that does not grow with the catalog. All that it arrives at goes to the ranker.

import { setImmediate } from "node:timers/promises";
import type { Source } from "../search.js";

export const decoder: Source = {
  name: "the decoder",
  shownAs: "MODEL",
  async find({ model, signals, options, asking, isAbandoned }, { eligible, masked, count }) {
    if (!model?.threads.traits.levels || !signals) return undefined;
    const { items, ...decoding } = await model.proposals.load({
      eligible,
      options: { ...options, count },
      query: { ...asking, masked: [...masked] },
      isAbandoned,
    });
    // A batch's requests all resume at once. Taking a turn each, they use the shared
    // evidence without making it again at every await.
    if (decoding.batchSize > 1) await setImmediate();
    return { items, decoding };
  },
};
