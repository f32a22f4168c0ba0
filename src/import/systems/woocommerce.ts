// WooCommerce's export of products: a variation is a row of its own, which names its parent by SKU or ID.

import { InputError } from "../../errors.js";
import { wholeNumber } from "../cells.js";
import { type ColumnTraits, listSeparator, type Row, type Table } from "../table.js";
import {
  columnOf,
  columnsOf,
  eachRow,
  firstRows,
  pairsOf,
  rewritten,
  withAncestors,
  withOptionColumns,
} from "./columns.js";
import type { ShopSystem } from "./system.js";
import { inEnglish } from "./woocommerce-headers.js";

const lists = "categories brands tags images upsells crosssells groupedproducts";
const productType = /^(simple|variable|variation|grouped|external)(, (downloadable|virtual))*$/;

export const wooCommerce: ShopSystem = {
  name: "WooCommerce's products",
  kind: "items",
  signs: ["id", "type", "regularprice instock", "parent published"],
  translate: inEnglish,
  fields: { id: "id", parentId: "parent" },
  traits: { [lists]: { separator: listSeparator }, stock: { type: "number" } },
  async adapt(given) {
    // With none of these, it is any shop's table that has the same few headers.
    if (
      !(await hasProductTypes(given)) &&
      (columnOf(given, "sku") < 0 || columnOf(given, "parent") < 0)
    )
      return undefined;
    const table = withShortRowsFilled(given);
    const at = columnsOf(table, {
      id: "id",
      sku: "sku",
      parent: "parent",
      type: "type",
      inStock: "instock",
      stock: "stock",
      backorders: "backordersallowed",
    });
    const pairs = pairsOf(table, "attribute", "values");
    const find = (names: string): number[] =>
      names
        .split(" ")
        .map((name) => columnOf(table, name))
        .filter((index) => index >= 0);
    const [texts, trees] = [find("description shortdescription"), find("categories brands")];
    const listed = [...find(lists), ...pairs.map(([, value]) => value)];

    // Null where several rows have the SKU.
    const idOfSku = new Map<string, string | null>();
    const ids = new Set<string>();
    await eachRow(table, ({ cells }) => {
      const [own, code] = [wholeNumber(cells[at.id]), wholeNumber(unquoted(cells[at.sku] ?? ""))];
      ids.add(own);
      if (code) idOfSku.set(code, idOfSku.has(code) ? null : own || code);
    });

    const resolve = (row: Row): void => {
      const cells = row.cells.map(unquoted);
      row.cells = cells;
      const [own, code] = [wholeNumber(cells[at.id]), wholeNumber(cells[at.sku] ?? "")];
      if (!own || (cells[at.parent] && idOfSku.get(code) && !ids.has(code))) cells[at.id] = code;
      // Orders name a product by either.
      if (own && code) row.aliases = [own, code];
      if (own && cells[at.parent]) row.formerId = own;
      if (at.parent >= 0) {
        const named = wholeNumber(cells[at.parent]);
        cells[at.parent] = /^id:(\d+)$/.exec(named)?.[1] ?? idOfSku.get(named) ?? named;
      }
      if (cells[at.inStock] === "backorder") cells[at.inStock] = "1";
      if (cells[at.backorders] === "notify") cells[at.backorders] = "1";
      // With no stock of its own, a variant has its product's.
      if (cells[at.stock] === "parent") cells[at.stock] = "";
      for (const index of texts)
        cells[index] = cells[index]
          .replace(/\\(\\?)n/g, (_, isText) => (isText ? "\\n" : "\n"))
          .trim();
      for (const index of listed) {
        const values = cells[index]
          .split(/(?<!\\),/)
          .map((value) => value.trim().replaceAll("\\,", ","));
        const all = trees.includes(index)
          ? values.flatMap((value) => withAncestors(value.split(" > "), " > "))
          : values;
        cells[index] = [...new Set(all)].join(listSeparator);
      }
    };
    const options: ColumnTraits = { separator: listSeparator };
    return {
      ...(await withOptionColumns(
        rewritten(table, () => resolve),
        pairs,
        options,
      )),
      // A variable product's own SKU is no variant: that would put a sold-out product back in stock.
      skuIsVariant: ({ cells }) => !/variable/i.test(cells[at.type]),
    };
  },
};

/** In any language the type is the second column, and its values are English. */
export async function refuseOtherLanguage(table: Table): Promise<void> {
  const hasQuestions = table.columns.some((column) => /[?？؟;]$/.test(column));
  const rows = hasQuestions ? await firstRows(table) : [];
  if (!rows.some(({ cells }) => /^\d+$/.test(cells[0]) && productType.test(cells[1]))) return;
  throw new InputError(
    `${table.name} looks like WooCommerce's products in a language that Espalier does not know. Set your WordPress profile's language to English, and export again.`,
  );
}

async function hasProductTypes(table: Table): Promise<boolean> {
  const type = columnOf(table, "type");
  return (await firstRows(withShortRowsFilled(table))).some(({ cells }) =>
    productType.test(cells[type]),
  );
}

/** WooCommerce puts an apostrophe before a cell that a spreadsheet would take for a formula. */
function unquoted(cell: string): string {
  return cell.replace(/^'(?=[=+@-])/, "");
}

/** It adds the numbered and the "Meta:" columns as it meets them, so its earlier rows lack them. */
function withShortRowsFilled(table: Table): Table {
  const least = table.columns.findLastIndex((column) => !/\d|^\p{L}+ ?:/u.test(column)) + 1;
  const filled = (row: Row): Row =>
    row.fault &&
    !row.isUnfinished &&
    row.cells.length >= least &&
    row.cells.length < table.columns.length
      ? { line: row.line, cells: table.columns.map((_, index) => row.cells[index] ?? "") }
      : row;
  return {
    ...table,
    async *rows(onProgress): AsyncGenerator<Row[]> {
      for await (const rows of table.rows(onProgress)) yield rows.map(filled);
    },
  };
}
