// An item in the catalog's table, with its price and its stock.

import type { ReactNode } from "react";
import { graphql } from "../generated";
import type { ItemRowFragment } from "../generated/graphql";
import { figure, money, some, valueText } from "../ui/format";
import { ItemLine } from "../ui/item";
import { Badge } from "../ui/states";

graphql(`
  fragment ItemRow on Item {
    ...ShownItem
    listed
    block { reason }
    parent { ...ShownItem }
    variants(first: 20) { totalCount nodes { attributes } }
  }
`);

/** The names that shops' exports use, the most telling first. */
const priceNames = [
  /^sale_?price$/i,
  /^price$/i,
  /^(variant|regular|unit)_?price$/i,
  /^(?!.*compare).*price/i,
];
const stockNames = [
  /^in_?stock$/i,
  /^(variant_)?(stock|inventory_q\w+|quantity|qty)$/i,
  /^(availab|stock)/i,
];

export function ItemRow({ item, onOpen }: { item: ItemRowFragment; onOpen(): void }): ReactNode {
  const { id, parent, variants, block, listed } = item;
  // What can be bought: each variant, with what it takes from its product.
  const own = { ...(parent?.attributes as object), ...(item.attributes as object) };
  const offers =
    variants.totalCount > 0
      ? variants.nodes.map(({ attributes }) => ({ ...own, ...(attributes as object) }))
      : [own];
  const partly = variants.totalCount > offers.length && (
    <small> in the first {offers.length} variants</small>
  );
  return (
    <tr>
      <td>
        <ItemLine item={{ ...item, title: item.title || parent?.title || null, attributes: own }}>
          {id}
          {parent && ` · a variant of ${parent.title || parent.id}`}
          {variants.totalCount > 0 && ` · ${some(variants.totalCount, "variant")}`}{" "}
          {block && <Badge tone="bad">Blocked</Badge>} {!listed && <Badge>Unlisted</Badge>}
        </ItemLine>
      </td>
      <td className="number">
        {priceOf(valuesIn(offers, priceNames))}
        {partly}
      </td>
      <td>
        {stockOf(valuesIn(offers, stockNames))}
        {partly}
      </td>
      <td className="number">
        <button type="button" aria-label={`Open ${id}`} onClick={onOpen}>
          Open
        </button>
      </td>
    </tr>
  );
}

function valuesIn(offers: Record<string, unknown>[], patterns: RegExp[]): unknown[] {
  // Each by its own names, since only some variants may have a sale price.
  return offers.flatMap((offer) => {
    const names = Object.keys(offer);
    const [name] = patterns.flatMap((pattern) => names.find((one) => pattern.test(one)) ?? []);
    return name === undefined ? [] : [offer[name]];
  });
}

function priceOf(values: unknown[]): string {
  const numbers = values.filter((value) => typeof value === "number");
  if (numbers.length === 0) return values.length > 0 ? valueText(values[0]) : "–";
  return [...new Set([Math.min(...numbers), Math.max(...numbers)])].map(money).join(" to ");
}

function stockOf(held: unknown[]): string {
  const values = held.map((value) =>
    /^(in|out.?of).?stock$/i.test(String(value)) ? /^in/i.test(String(value)) : value,
  );
  if (values.length === 0) return "–";
  if (values.every((value) => typeof value === "number")) {
    const total = values.reduce((sum, count) => sum + Math.max(0, count), 0);
    return total > 0 ? `${figure(total)} in stock` : "Out of stock";
  }
  if (!values.every((value) => typeof value === "boolean"))
    return [...new Set(values.map(valueText))].join(", ");
  const count = values.filter(Boolean).length;
  if (count === 0) return "Out of stock";
  return count === values.length ? "In stock" : `${count} of ${values.length} in stock`;
}
