// A product feed for Google's Merchant Center or for Meta. Each size is a row, and rows with the same
// item_group_id are one product, which has no row of its own.

import { quoted, readText, wholeNumber } from "../cells.js";
import { saysListed } from "../listing.js";
import type { ColumnTraits, Row, Table } from "../table.js";
import { columnOf, columnsOf, eachRow, firstRows, rewritten } from "./columns.js";
import type { ShopSystem } from "./system.js";

const inCurrency = /^(?:([A-Z]{3}) ?(\d[\d., ]*)|(\d[\d., ]*?) ?([A-Z]{3}))$/;
/** A product takes these from its first variant even where the others differ, so that it can be shown. */
const shown = "description link imagelink";

export const merchantFeed: ShopSystem = {
  name: "a Merchant Center feed",
  kind: "items",
  signs: ["id gid", "price gprice itemgroupid gitemgroupid"],
  fields: { id: "id", parentId: "itemgroupid" },
  traits: { additionalimagelink: { separator: "," }, "size color": { isOption: true } },
  async adapt(given) {
    const table = { ...given, columns: given.columns.map((column) => column.replace(/^g:/, "")) };
    const at = columnsOf(table, { group: "itemgroupid", price: "price", currency: "currency" });
    const hasCodes = (await firstRows(table)).some(({ cells }) =>
      inCurrency.test(cells[at.price] ?? ""),
    );
    if (!hasCodes && at.group < 0) return undefined;
    const priced = hasCodes ? withPlainPrices(table) : table;
    return at.group < 0 ? priced : withProducts(priced);
  },
};

/** "19.00 EUR" becomes a number, and the attribute currency. */
function withPlainPrices(table: Table): Table {
  const prices = ["price", "saleprice", "costofgoodssold"]
    .map((name) => columnOf(table, name))
    .filter((index) => index >= 0);
  const columns = columnOf(table, "currency") < 0 ? [...table.columns, "currency"] : table.columns;
  const currency = columnOf({ columns }, "currency");
  const split = (row: Row): void => {
    const { cells } = row;
    for (const index of prices) {
      const parts = inCurrency.exec(cells[index]);
      if (!parts && cells[index] && row.isUnfinished && index === table.lastColumn)
        row.fault = `The file ends in ${quoted(cells[index])} with no currency and no line end, so it seems cut short. Copy it again.`;
      if (!parts) continue;
      cells[index] = parts[2] ?? parts[3];
      cells[currency] ||= parts[1] ?? parts[4];
    }
  };
  const numbers = prices.map((index): [number, ColumnTraits] => [index, { type: "number" }]);
  return {
    ...rewritten(table, () => split, columns),
    traits: new Map([...(table.traits ?? []), ...numbers]),
  };
}

/** Adds a row for each group after its last, with what all its rows share. */
async function withProducts(table: Table): Promise<Table> {
  const at = columnsOf(table, {
    id: "id",
    group: "itemgroupid",
    title: "title",
    size: "size",
    color: "color",
  });
  const kept = shown.split(" ").map((name) => columnOf(table, name));
  const choices = [at.size, at.color].filter((index) => index >= 0);
  const sizes = new Map<string, number>();
  const ids = new Set<string>();
  await eachRow(table, ({ cells }) => {
    const group = wholeNumber(cells[at.group]);
    const id = wholeNumber(cells[at.id]);
    const isProduct = id === group && choices.length > 0 && !choices.some((index) => cells[index]);
    if (group && !isProduct) sizes.set(group, (sizes.get(group) ?? 0) + 1);
    else ids.add(id);
  });
  return rewritten(table, () => {
    const open = new Map<string, { cells: string[]; count: number }>();
    return (row): Row[] => {
      const { cells } = row;
      const group = wholeNumber(cells[at.group]);
      const isOwn = wholeNumber(cells[at.id]) === group;
      if (!group || ids.has(group) || (isOwn && sizes.get(group) === 1)) return [row];
      // Some feeds name a group after its first variant.
      if (isOwn) cells[at.id] = `${group}/1`;
      const product = open.get(group) ?? { cells: [...cells], count: 0 };
      product.cells = product.cells.map((cell, index) => {
        if (index === at.title) return sharedStart(cell, cells[index]) || cell;
        if (cell === cells[index] || kept.includes(index)) return cell;
        // A product is on sale if any of its variants is.
        return [cell, cells[index]].find((one) => saysListed(table.columns[index], one)) ?? "";
      });
      open.set(group, product);
      if (++product.count < (sizes.get(group) as number)) return [row];
      open.delete(group);
      [product.cells[at.id], product.cells[at.group]] = [group, ""];
      return [row, { line: row.line, cells: product.cells, isUnfinished: row.isUnfinished }];
    };
  });
}

/** Of "Plain Tee - S" and "Plain Tee - M", "Plain Tee". Empty if the titles differ before their middle. */
function sharedStart(a: string, b: string): string {
  if (a === b) return a;
  const [own, other] = [a, b].map((title) => readText(title).split(/(?=[\s(,/])/));
  const end = own.findIndex((word, at) => word !== other[at]);
  const start = own
    .slice(0, end < 0 ? undefined : end)
    .join("")
    .replace(/[\s(,/|:–-]+(size|colou?r)?:?$/i, "");
  return 3 * start.length >= a.length ? start : "";
}
