// The items whose titles are most like the last one's. It gives `similar` something to go by before
// any model has been trained.

import { BestItems } from "../../engine/best-items.js";
import type { Source } from "../search.js";

const leastCount = 40;

export const titles: Source = {
  name: "a similar title",
  shownAs: "COUNTS",
  async find({ shop, trained, blend, shopper }, { eligible, isOpen, count }) {
    const [[given] = []] = shopper.focus;
    if (!shop || !blend || trained || given === undefined) return undefined;
    const title = shop.constraints.attributes.column("title")?.get(given, -1);
    if (typeof title !== "string") return undefined;
    const best = new BestItems(Math.max(leastCount, count));
    for (const { item, score } of await shop.words.titlesWith(title, eligible.items))
      if (isOpen(item)) best.offer(item, score);
    const entries = best.best();
    return { items: entries.map(({ item }) => item), entries };
  },
};
