// Magento's export of products. A configurable product names its variants, which have rows of their own.

import { wholeNumber } from "../cells.js";
import { listSeparator, type Row } from "../table.js";
import {
  columnsOf,
  eachRow,
  type Named,
  rewritten,
  withAncestors,
  withNamedColumns,
} from "./columns.js";
import type { ShopSystem } from "./system.js";

const parentColumn = "configurable parent";

export const magento: ShopSystem = {
  name: "Magento's products",
  kind: "items",
  signs: ["sku", "producttype", "storeviewcode attributesetcode configurablevariations"],
  fields: { id: "sku", parentId: "configurableparent" },
  traits: {
    categories: { separator: listSeparator },
    "productwebsites relatedskus crosssellskus upsellskus additionalimages": { separator: "," },
    isinstock: { type: "boolean" },
  },
  async adapt(table) {
    const at = columnsOf(table, {
      sku: "sku",
      view: "storeviewcode",
      type: "producttype",
      categories: "categories",
      online: "productonline",
      visibility: "visibility",
      quantity: "qty",
      variations: "configurablevariations",
      attributes: "additionalattributes",
    });
    const parents = new Map<string, string>();
    /** The store view whose row is read: the default one, or else the first. */
    const views = new Map<string, string>();
    await eachRow(table, ({ cells }) => {
      const [sku, view = ""] = [wholeNumber(cells[at.sku]), cells[at.view]];
      if (view === "" || !views.has(sku)) views.set(sku, view);
      for (const variation of cells[at.variations]?.split(/\|(?=\w+=)/) ?? []) {
        const child = namedIn(variation).find(([name]) => name === "sku")?.[1];
        // Magento lets several products share a variant. Here it has one.
        if (child && !parents.has(child)) parents.set(child, sku);
      }
    });

    const resolve = (row: Row): Row[] => {
      const { cells } = row;
      const sku = wholeNumber(cells[at.sku]);
      // Older versions go on with a product's pictures in rows that have no SKU.
      if ((cells[at.view] ?? "") !== views.get(sku) || !(sku || cells[at.type])) return [];
      cells[table.columns.length] = parents.get(sku) ?? "";
      row.needsParent = /^(not visible individually|1)$/i.test(cells[at.visibility] ?? "");
      if (cells[at.online] || cells[at.visibility])
        row.listed = ![0, 2].includes(Number(cells[at.online] || 1));
      // It says 0, whatever its variants have.
      if (cells[at.type] === "configurable" && at.quantity >= 0) cells[at.quantity] = "";
      if (at.categories >= 0) cells[at.categories] = categoriesIn(cells[at.categories]);
      return [row];
    };
    const resolved = rewritten(table, () => resolve, [...table.columns, parentColumn]);
    return {
      ...(await withNamedColumns(resolved, ({ cells }) => namedIn(cells[at.attributes] ?? ""))),
      helping: [at.variations, at.attributes, at.view],
      settlesListing: true,
      productsNameVariants: true,
    };
  },
};

/** Such as color=Grey,size=S. A value may hold commas, and may stand in quotes, as may each of a list's. */
function namedIn(cell: string): Named[] {
  const pairs = cell.matchAll(/(?:^|,)(\w+)=("(?:[^"]|""|"\|")*"|.*?)(?=,\w+=|$)/gs);
  return Array.from(pairs, ([, name, value]) => [
    name,
    /^".*"$/s.test(value)
      ? value.slice(1, -1).replaceAll('"|"', "|").replaceAll('""', '"')
      : value.trim(),
  ]);
}

/** Every path starts at the store's root, which is no category to a shopper. */
function categoriesIn(cell: string): string {
  const root = /^[^/,]+\//.exec(cell)?.[0] ?? "";
  // A name may hold a comma, so only one before a path divides two of them.
  const paths = cell.split(/,(?! )/).flatMap((path) => {
    const steps = path
      .trim()
      .split(/(?<!\\)\//)
      .map((step) => step.replaceAll("\\/", "/"));
    return withAncestors(steps, "/").filter((one) => `${one}/` !== root);
  });
  return [...new Set(paths)].join(listSeparator);
}
