// Order lines as a file of items, for a shop that has only its invoices. Each item gets its commonest
// title and the price that it most often sold for.

import { maxBy } from "es-toolkit/array";
import { InputError } from "../../errors.js";
import { meansNothing, wholeNumber } from "../cells.js";
import { itemColumns, lineOrderColumns, unitPriceColumns, userColumns } from "../fields.js";
import type { Row, Table } from "../table.js";
import { columnOf, columnsOf, eachRow, firstRows } from "./columns.js";
import type { ShopSystem } from "./system.js";

const titles =
  "lineitemname itemname productname producttitle itemtitle itemdescription productdescription title description name";
/** Invoices have lines that are nothing to recommend. */
const noProduct =
  /^((dotcom )?postage|(next day )?carriage|shipping|delivery|freight|manual|discount|samples|tip|custom amount)( (costs?|charges?|fees?))?$|^(bank charges|adjust(ment)?( (by|for|bad debt)\b.*)?|.* (fee|commission))$/i;
const orderTimes = "invoicedate orderdate purchasedate saledate date timestamp lineitemquantity";
const rowsAtOnce = 1_000;

interface Sold {
  line: number;
  titles: Map<string, number>;
  prices: Map<string, number>;
}

export const orderLines: ShopSystem = {
  name: "order lines, which make the items that the catalog lacks",
  kind: "items",
  signs: [
    lineOrderColumns,
    itemColumns,
    "quantity qty lineitemquantity quantitypurchased qtyordered",
  ],
  async adapt(table) {
    const at = columnsOf(table, { id: itemColumns, title: titles, price: unitPriceColumns });
    if (!(await holdsOrders(table))) return undefined;
    if (at.title < 0) {
      throw new InputError(
        `${table.name} looks like order lines, and has no titles to make items from. Import it with: espalier import events FILE`,
      );
    }
    const items = new Map<string, Sold>();
    const faulty: Row[] = [];
    for await (const rows of table.rows()) faulty.push(...rows.filter(({ fault }) => fault));
    await eachRow(table, ({ cells, line }) => {
      const id = wholeNumber(cells[at.id].replace(/^'/, "")) || cells[at.title];
      const item = items.get(id) ?? { line, titles: new Map(), prices: new Map() };
      if (id) items.set(id, item);
      const price = cells[at.price];
      // A line with no money is a correction of the stock, and its title a remark such as "damaged".
      if (price !== undefined && (!/[1-9]/.test(price) || price.includes("-"))) return;
      countIn(item.titles, cells[at.title]);
      countIn(item.prices, price ?? "");
    });
    const rows = Array.from(items, ([id, { line, titles, prices }]): Row => {
      const title = commonest(titles);
      const cells = [id, title, commonest(prices)].slice(0, at.price < 0 ? 2 : 3);
      return { line, cells, listed: title !== "" && !noProduct.test(title) };
    });
    return {
      ...table,
      columns: [at.id, at.title, at.price].flatMap((index) => table.columns[index] ?? []),
      fieldColumns: { id: table.columns[at.id], title: table.columns[at.title] },
      traits: new Map([[2, { attribute: "price" }]]),
      onlyAdds: true,
      async *rows(): AsyncGenerator<Row[]> {
        yield faulty;
        for (let from = 0; from < rows.length; from += rowsAtOnce)
          yield rows.slice(from, from + rowsAtOnce);
      },
    };
  },
};

/** A catalog may have an order number too: the one to order an item by. */
async function holdsOrders(table: Table): Promise<boolean> {
  if (columnOf(table, `${userColumns} ${orderTimes}`) >= 0) return true;
  const order = columnOf(table, lineOrderColumns);
  const item = columnOf(table, itemColumns);
  const rows = await firstRows(table);
  return [order, item].some((index) => {
    const given = rows.map(({ cells }) => cells[index]).filter(Boolean);
    return new Set(given).size < given.length;
  });
}

function countIn(counts: Map<string, number>, cell: string): void {
  if (!meansNothing(cell)) counts.set(cell, (counts.get(cell) ?? 0) + 1);
}

function commonest(counts: Map<string, number>): string {
  return maxBy([...counts], ([, count]) => count)?.[0] ?? "";
}
