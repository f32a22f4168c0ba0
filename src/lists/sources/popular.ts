// What sells now. It fills up what the other sources leave: all of a page if there is no model or no
// history, and otherwise only the places of items that the model cannot score.

import type { Source } from "../search.js";

export const popular: Source = {
  name: "popularity",
  shownAs: "POPULAR",
  async find({ shop, look }, { eligible, masked, lacking }) {
    if (lacking === 0) return undefined;
    const entries = shop.popularity.best(
      await shop.events.asOf(look),
      eligible.items,
      masked,
      lacking,
    );
    return { items: entries.map(({ item }) => item), entries };
  },
};
