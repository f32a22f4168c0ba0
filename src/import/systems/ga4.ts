// Google Analytics 4's export to BigQuery: as it is there, or flattened to a row for each item.

import type { ShopSystem } from "./system.js";
import { withItemRows } from "./tracking.js";

const order = "transactionid ecommercetransactionid";

export const ga4: ShopSystem = {
  name: "GA4's events",
  kind: "events",
  signs: ["eventname", "userpseudoid", "itemid itemsitemid items"],
  fields: { type: "eventname", orderId: order, market: "geocountry country", value: "" },
  adapt: (table) =>
    withItemRows(table, {
      type: "eventname",
      user: "userid",
      guest: "userpseudoid",
      order,
      list: "items",
      item: {
        itemId: { columns: "itemid itemsitemid", keys: ["item_id"] },
        quantity: { columns: "quantity itemsquantity itemquantity", keys: ["quantity"] },
        unitPrice: { columns: "price itemsprice itemprice", keys: ["price"] },
      },
    }),
};
