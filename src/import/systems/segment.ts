// Segment's calls, as JSON Lines from its storage destinations or as its warehouse's tables. RudderStack
// writes the same.

import { columnOf } from "./columns.js";
import type { ShopSystem } from "./system.js";
import { withItemRows } from "./tracking.js";

/** A warehouse's table has an event's properties as columns of their own. */
function property(...names: string[]): string {
  return names.flatMap((name) => [`properties${name}`, name]).join(" ");
}

const [type, order] = ["eventtext event", property("orderid")];

export const segment: ShopSystem = {
  name: "Segment's events",
  kind: "events",
  signs: [
    type,
    "anonymousid messageid",
    `${property("productid", "sku", "products")} propertiesid propertiesorderid`,
  ],
  fields: {
    type,
    id: "messageid",
    orderId: order,
    rating: property("rating"),
    occurredAt: "timestamp originaltimestamp receivedat",
    // The properties revenue and value are for a whole order.
    value: "",
  },
  adapt: (table) => ({
    ...withItemRows(table, {
      type,
      user: "userid",
      guest: "anonymousid",
      order,
      id: "messageid",
      list: property("products"),
      item: {
        itemId: {
          columns: `${property("productid", "sku")} propertiesid`,
          keys: ["product_id", "productId", "sku", "id"],
        },
        quantity: { columns: property("quantity"), keys: ["quantity"] },
        unitPrice: { columns: property("price"), keys: ["price"] },
      },
    }),
    formerType: columnOf(table, "type") >= 0 ? "track" : undefined,
  }),
};
