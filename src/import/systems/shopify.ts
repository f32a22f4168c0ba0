// Shopify's exports of products, orders and customers.

import { wholeNumber } from "../cells.js";
import { nameKey } from "../mapping.js";
import type { Row, Table } from "../table.js";
import { columnOf, columnsOf, eachRow, pairsOf, rewritten, withOptionColumns } from "./columns.js";
import { discountsIn } from "./shopify-discounts.js";
import type { ShopSystem } from "./system.js";

/** The newer headers, and those for markets, do not start with "Variant". */
const variantAttributes =
  /^((compare_at_|unit_)?price(_|$)|weight_(value|unit)|(charge_tax|tax_code|continue_selling_when_out_of_stock|requires_shipping|fulfillment_service|google_shopping_mpn)$)|_variant_metafields_/;

/** Shopify puts an apostrophe before what a spreadsheet would take for a number or a formula. */
function unquote({ cells }: Row): void {
  cells.forEach((cell, index) => {
    if (/^'([=+@-]|[\d .,/+-]+$|\d+e\d+$)/i.test(cell)) cells[index] = cell.slice(1);
  });
}

/** A row for each variant and each picture, and all else on a product's first. */
export const shopifyProducts: ShopSystem = {
  name: "Shopify's products",
  kind: "items",
  signs: ["handle urlhandle", "option1name variantsku"],
  fields: { id: "handle urlhandle" },
  traits: { tags: { separator: "," } },
  async adapt(table) {
    const at = columnsOf(table, {
      handle: "handle urlhandle",
      title: "title",
      sku: "variantsku sku",
    });
    const options = pairsOf(table, "option", "value");
    const pictures = table.columns.flatMap((column, index) =>
      /^(imagesrc|productimageurl|imageposition|imagealttext)$/.test(nameKey(column)) ? index : [],
    );
    const completed = rewritten(table, () => {
      const products = new Map<string, { title: string; names: string[] }>();
      return (row): void => {
        const { cells } = row;
        if (cells[at.sku]?.startsWith("'")) row.formerId = cells[at.sku];
        unquote(row);
        if (row.formerId) cells[at.sku] = row.formerId.slice(1);
        const earlier = products.get(cells[at.handle]);
        const { title, names } = earlier ?? {
          title: cells[at.title] ?? "",
          names: options.map(([name]) => cells[name]),
        };
        // The further pictures are the product's, whichever variant's row they stand on.
        if (earlier) for (const index of pictures) cells[index] = "";
        else products.set(cells[at.handle], { title, names });
        options.forEach(([name, value], place) => {
          if (cells[value] === "Default Title") [cells[name], cells[value]] = ["", ""];
          else if (cells[value]) cells[name] ||= names[place];
        });
        const label = options.flatMap(([, value]) => cells[value] || []).join(" / ");
        // These are what an order calls a line that has no SKU.
        if (title) row.aliases = label ? [title, `${title} - ${label}`] : [title];
      };
    });
    // Such as a list of new prices, which says nothing of how the products are divided.
    if (options.length === 0) return completed;
    return {
      ...(await withOptionColumns(completed, options)),
      skuIsVariant: () => true,
      variantAttributes,
    };
  },
};

const ofWholeOrder = "email financialstatus cancelledat createdat shippingcountry billingcountry";

/** A row for each line, and what holds for the whole order only on its first. */
export const shopifyOrders: ShopSystem = {
  name: "Shopify's orders",
  kind: "events",
  signs: ["name", "lineitemsku lineitemname"],
  fields: { orderId: "name", itemId: "lineitemsku lineitemname" },
  async adapt(table): Promise<Table> {
    const at = columnsOf(table, {
      order: "name",
      email: "email",
      item: "lineitemsku lineitemname",
      name: "lineitemname",
      status: "financialstatus",
      cancelled: "cancelledat",
    });
    const shared = ofWholeOrder
      .split(" ")
      .map((name) => columnOf(table, name))
      .filter((index) => index >= 0);
    const orders = new Map<string, string[]>();
    await eachRow(table, ({ cells }) => {
      const known = orders.get(cells[at.order]);
      if (cells[at.order])
        orders.set(
          cells[at.order],
          shared.map((index, place) => known?.[place] || cells[index]),
        );
    });
    const discounts = await discountsIn(table);
    const complete = (row: Row): void => {
      const { cells } = row;
      row.paidShare = discounts.paidShareOf(row);
      orders.get(cells[at.order])?.forEach((value, place) => {
        cells[shared[place]] ||= value;
      });
      if (at.email >= 0) cells[at.email] = cells[at.email].toLowerCase();
      cells[at.item] = cells[at.item].replace(/^'/, "") || (cells[at.name] ?? "");
      if (cells[at.cancelled] || /^(refunded|voided|expired)$/i.test(cells[at.status] ?? ""))
        row.isUndone = true;
    };
    return {
      ...rewritten(table, () => complete),
      helping: [at.name, at.status, at.cancelled, ...discounts.columns],
      itemNameColumn: at.name,
    };
  },
};

/** Its customers go by a number, and its orders by the e-mail address. */
export const shopifyCustomers: ShopSystem = {
  name: "Shopify's customers",
  kind: "users",
  signs: ["email", "acceptsemailmarketing acceptsmarketing", "totalspent totalorders taxexempt"],
  fields: { id: "customerid id email" },
  traits: { tags: { separator: "," } },
  adapt(table) {
    const at = columnsOf(table, { id: "customerid id email", email: "email" });
    return rewritten(table, () => (row): void => {
      const { cells } = row;
      const email = cells[at.email].toLowerCase();
      const addresses = email.includes("@") ? [email, cells[at.email]] : [];
      row.aliases = [...addresses, wholeNumber(cells[at.id])].filter(Boolean);
      unquote(row);
      if (at.id === at.email || cells[at.id] === "") cells[at.id] = email;
    });
  },
};
