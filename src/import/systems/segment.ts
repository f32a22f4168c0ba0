// Segment's calls, as JSON Lines from its storage destinations or as its warehouse's tables. RudderStack
// writes the same.

import type { Row, Table } from "../table.js";
import { columnOf, columnsOf, rewritten } from "./columns.js";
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
  // An hour's file may hold only page views, which have neither a type nor a product.
  signs: [
    "anonymousid propertiesproductid propertiessku propertiesproducts propertiesorderid",
    `${type} messageid`,
    `${property("productid", "sku", "products")} propertiesid messageid eventtext`,
  ],
  fields: {
    type,
    id: "messageid",
    orderId: order,
    rating: property("rating"),
    occurredAt: "timestamp originaltimestamp receivedat",
  },
  adapt(given) {
    const list = property("products");
    const table = withItemRows(withOrderIds(given), {
      type,
      user: "userid",
      guest: "anonymousid",
      order,
      id: "messageid",
      list,
      item: {
        itemId: {
          columns: `${property("productid", "sku")} propertiesid itemid`,
          keys: ["product_id", "productId", "sku", "id"],
        },
        quantity: { columns: property("quantity"), keys: ["quantity"] },
        unitPrice: { columns: property("price"), keys: ["price"] },
      },
    });
    return {
      ...table,
      // Beside a list of products, the properties revenue and value are for the whole order.
      fieldColumns: { ...table.fieldColumns, ...(columnOf(given, list) >= 0 && { value: "" }) },
      formerType: columnOf(given, "type") >= 0 ? "track" : undefined,
    };
  },
};

/** In the first version of Segment's specification, the property id of an order's event is the order. */
function withOrderIds(table: Table): Table {
  const at = columnsOf(table, { type, id: "propertiesid" });
  if (at.type < 0 || at.id < 0) return table;
  const columns = columnOf(table, order) < 0 ? [...table.columns, "order_id"] : table.columns;
  const orderAt = columnOf({ columns }, order);
  const move = ({ cells }: Row): void => {
    if (!/^(completed|refunded|cancelled) order$/i.test(cells[at.type])) return;
    [cells[orderAt], cells[at.id]] = [cells[orderAt] || cells[at.id], ""];
  };
  return rewritten(table, () => move, columns);
}
