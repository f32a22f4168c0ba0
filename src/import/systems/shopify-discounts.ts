// What Shopify's order lines were sold for. Their prices are those before any discount.

import type { Row, Table } from "../table.js";
import { columnsOf, eachRow } from "./columns.js";

interface Discounts {
  columns: number[];
  paidShareOf(row: Row): number;
}

/** A line has its own discount, and its share of what the order's subtotal lacks beyond those. */
export async function discountsIn(table: Table): Promise<Discounts> {
  const at = columnsOf(table, {
    order: "name",
    subtotal: "subtotal",
    ofOrder: "discountamount",
    ofLine: "lineitemdiscount",
    price: "lineitemprice",
    quantity: "lineitemquantity",
  });
  const fullPrice = ({ cells }: Row): number =>
    (amountIn(cells[at.price]) ?? 0) * (amountIn(cells[at.quantity]) ?? 1);
  const ownPrice = (row: Row): number =>
    Math.max(0, fullPrice(row) - (amountIn(row.cells[at.ofLine]) ?? 0));
  const orders = new Map<string, { full: number; own: number; paid?: number; off?: number }>();
  await eachRow(table, (row) => {
    const order = orders.get(row.cells[at.order]) ?? { full: 0, own: 0 };
    order.full += fullPrice(row);
    order.own += ownPrice(row);
    order.paid ??= amountIn(row.cells[at.subtotal]);
    order.off ??= amountIn(row.cells[at.ofOrder]);
    orders.set(row.cells[at.order], order);
  });
  return {
    columns: [at.subtotal, at.ofOrder, at.ofLine],
    paidShareOf(row): number {
      const order = orders.get(row.cells[at.order]);
      if (!order || order.own <= 0) return fullPrice(row) > 0 ? 0 : 1;
      // The order's discount may have been on shipping, so the subtotal is the surer of the two.
      const paid = order.off ? (order.paid ?? order.full - order.off) : order.own;
      const share = Math.max(0, Math.min(1, paid / order.own));
      return fullPrice(row) > 0 ? (share * ownPrice(row)) / fullPrice(row) : 1;
    },
  };
}

/** Shopify writes no separator of thousands. A spreadsheet may have made its point a comma. */
function amountIn(cell = ""): number | undefined {
  return /^\d+([.,]\d{1,2})?$/.test(cell) ? Number(cell.replace(",", ".")) : undefined;
}
