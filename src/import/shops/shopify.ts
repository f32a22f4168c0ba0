// Shopify's product export: a row for each variant and each picture, and all else on a product's first.

import { nameKey } from "../mapping.js";
import type { Row, Table } from "../table.js";
import { columnOf, pairsOf, rewritten, withLists, withNamedColumns } from "./named-columns.js";

/** The newer headers, and those for markets, do not start with "Variant". */
const variantAttributes =
  /^((compare_at_|unit_)?price(_|$)|weight_(value|unit)|(charge_tax|tax_code|continue_selling_when_out_of_stock|requires_shipping|fulfillment_service|google_shopping_mpn)$)|_variant_metafields_/;

/** Undefined if it is another kind of file. */
export async function asShopify(table: Table): Promise<Table | undefined> {
  const handle = columnOf(table, "handle", "urlhandle");
  const options = pairsOf(table, "option", "value");
  if (handle < 0 || options.length === 0) return undefined;
  const pictures = table.columns.flatMap((column, index) =>
    /^(imagesrc|productimageurl|imageposition|imagealttext)$/.test(nameKey(column)) ? index : [],
  );

  const completed = rewritten(table, () => {
    const namesOf = new Map<string, string[]>();
    return (row): Row => {
      const cells = [...row.cells];
      const names = options.map(([name]) => cells[name]);
      const earlier = namesOf.get(cells[handle]);
      // The further pictures are the product's, whichever variant's row they stand on.
      if (earlier) for (const index of pictures) cells[index] = "";
      else namesOf.set(cells[handle], names);
      options.forEach(([name, value], at) => {
        if (cells[value] === "Default Title") [cells[name], cells[value]] = ["", ""];
        else if (cells[value]) cells[name] ||= earlier?.[at] ?? "";
      });
      return { ...row, cells };
    };
  });
  return {
    ...withLists(await withNamedColumns(completed, options), ",", "tags"),
    fieldColumns: { id: table.columns[handle] },
    skuIsVariant: () => true,
    variantAttributes,
  };
}
