// The first items by the attribute that a placement orders by, as for "newest first".

import { LRUCache } from "lru-cache";
import { AttributeOrder } from "../../constraints/attribute-order.js";
import type { Constraints } from "../../constraints/constraints.js";
import { memoize } from "../../memoize.js";
import type { Source } from "../search.js";

const mostOrders = 32;
const ordersOf = memoize(
  (_: Constraints) => new LRUCache<string, AttributeOrder>({ max: mostOrders }),
);

export const ordered: Source = {
  name: "the placement's order",
  shownAs: "ORDERED",
  // It gives no scores, since those would tell a storefront the values of a private attribute.
  find({ shop, offers, request: { orderBy } }, { eligible, masked, count }) {
    if (!shop || !offers || !orderBy) return undefined;
    const orders = ordersOf(shop.constraints);
    const name = JSON.stringify([orderBy.attribute, orderBy.key, orderBy.direction]);
    const order = orders.get(name) ?? new AttributeOrder(shop.constraints, orderBy);
    orders.set(name, order);
    return { items: order.first(count, eligible.items, offers, masked) };
  },
};
