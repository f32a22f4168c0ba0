// The sources of the plain lists that an experiment measures recommendations against.

import { BestItems } from "../../engine/best-items.js";
import type { Source } from "../search.js";

export const ownPurchases: Source = {
  name: "the shopper's own purchases",
  shownAs: "COUNTS",
  find({ shopper }, { isOpen, count }) {
    const best = new BestItems(count);
    for (const [item, { orders, recent120 }] of shopper.habits)
      if (orders > 0 && isOpen(item)) best.offer(item, recent120);
    return { items: best.best().map(({ item }) => item) };
  },
};

export const asGiven: Source = {
  name: "the order of itemIds",
  shownAs: "ORDERED",
  find: ({ shop, request }) =>
    shop && { items: shop.constraints.items.rootsOf(request.itemIds ?? []) },
};
