// WooCommerce's product export: a variation is a row of its own, which names its parent by SKU or ID.

import { wholeNumber } from "../cells.js";
import { listSeparator, type Row, type Table } from "../table.js";
import { columnOf, pairsOf, rewritten, withLists, withNamedColumns } from "./named-columns.js";

const lists = ["categories", "tags", "images", "upsells", "crosssells", "groupedproducts"];

/** Undefined if it is another kind of file. */
export async function asWooCommerce(table: Table): Promise<Table | undefined> {
  const [id, sku, parent, type, inStock, backorders, categories] = [
    "id",
    "sku",
    "parent",
    "type",
    "instock",
    "backordersallowed",
    "categories",
  ].map((name) => columnOf(table, name));
  if (Math.min(id, sku, parent, type) < 0 || columnOf(table, "regularprice", "instock") < 0)
    return undefined;
  const pairs = pairsOf(table, "attribute", "values");
  const listed = [
    ...lists.map((name) => columnOf(table, name)),
    ...pairs.map(([, value]) => value),
  ].filter((index) => index >= 0);

  // Null where several rows have the SKU.
  const idOfSku = new Map<string, string | null>();
  const ids = new Set<string>();
  for await (const rows of table.rows()) {
    for (const { cells } of rows.filter(({ fault }) => !fault)) {
      const [own, code] = [wholeNumber(cells[id]), wholeNumber(cells[sku])];
      ids.add(own);
      if (code) idOfSku.set(code, idOfSku.has(code) ? null : own || code);
    }
  }

  const resolve = (row: Row): Row => {
    // WooCommerce puts an apostrophe before a cell that a spreadsheet would take for a formula.
    const cells = row.cells.map((cell) => cell.replace(/^'(?=[=+@-])/, ""));
    const code = wholeNumber(cells[sku]);
    if (!cells[id] || (cells[parent] && idOfSku.get(code) && !ids.has(code))) cells[id] = code;
    const named = wholeNumber(cells[parent]);
    cells[parent] = /^id:(\d+)$/.exec(named)?.[1] ?? idOfSku.get(named) ?? named;
    if (cells[inStock] === "backorder") cells[inStock] = "1";
    if (cells[backorders] === "notify") cells[backorders] = "1";
    for (const index of listed) {
      const values = cells[index]
        .split(/(?<!\\),/)
        .map((value) => value.trim().replaceAll("\\,", ","));
      cells[index] = [
        ...new Set(index === categories ? values.flatMap(withAncestors) : values),
      ].join(listSeparator);
    }
    return { ...row, cells };
  };
  const traits = new Map([
    ...(table.traits ?? []),
    ...pairs.map(([, value]) => [value, { separator: listSeparator }] as const),
  ]);
  const resolved = withLists(
    { ...rewritten(table, () => resolve), traits },
    listSeparator,
    ...lists,
  );
  return {
    ...(await withNamedColumns(resolved, pairs, { separator: listSeparator })),
    fieldColumns: { id: table.columns[id], parentId: table.columns[parent] },
    // A variable product's own SKU is no variant: that would put a sold-out product back in stock.
    skuIsVariant: ({ cells }) => !/variable/i.test(cells[type]),
  };
}

/** "Clothing > Hoodies" is in "Clothing" too. */
function withAncestors(category: string): string[] {
  return category.split(" > ").map((_, at, steps) => steps.slice(0, at + 1).join(" > "));
}
