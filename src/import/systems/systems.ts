// The table of shop systems. The first whose signs a file has reads it.

import type { Kind } from "../fields.js";
import { type Choices, nameKey } from "../mapping.js";
import type { HeaderScore, Table } from "../table.js";
import { columnOf } from "./columns.js";
import { ga4 } from "./ga4.js";
import { gorseFeedback } from "./gorse.js";
import { magento } from "./magento.js";
import { merchantFeed } from "./merchant-feed.js";
import { orderLines } from "./order-lines.js";
import { segment } from "./segment.js";
import { shopifyCustomers, shopifyOrders, shopifyProducts } from "./shopify.js";
import type { ShopSystem } from "./system.js";
import { refuseOtherLanguage, wooCommerce } from "./woocommerce.js";

const systems: ShopSystem[] = [
  shopifyProducts,
  shopifyOrders,
  shopifyCustomers,
  wooCommerce,
  magento,
  orderLines,
  merchantFeed,
  ga4,
  segment,
  gorseFeedback,
];

/** The table as it is, if no system's. */
export async function adaptTable(kind: Kind, plain: Table, choices: Choices): Promise<Table> {
  for (const system of systems) {
    if (system.kind !== kind || !hasSigns(system, plain.columns)) continue;
    const english = translated(system, plain);
    const table = system.adapt ? await system.adapt(english) : english;
    if (table) return describedBy(system, table);
  }
  if (kind === "items" && !choices.has("parentId")) await refuseOtherLanguage(plain);
  return plain;
}

/** A system's header may have no column that the usual names would find. */
export function withSystemHeaders(kind: Kind, score: HeaderScore): HeaderScore {
  const isSystems = (names: string[]): boolean =>
    systems.some((system) => system.kind === kind && hasSigns(system, names));
  return Object.assign((names: string[]) => score(names) + Number(isSystems(names)), score);
}

function hasSigns({ signs, translate }: ShopSystem, headers: string[]): boolean {
  const columns = translate ? headers.map(translate) : headers;
  return signs.every((names) => columnOf({ columns }, names) >= 0);
}

/** A header stays as it is where an earlier column has its English name. */
function translated({ translate }: ShopSystem, table: Table): Table {
  const [columns, traits] = [[...table.columns], new Map(table.traits)];
  for (const [index, header] of table.columns.entries()) {
    const english = translate?.(header) ?? header;
    if (columns.includes(english)) continue;
    columns[index] = english;
    traits.set(index, { ...traits.get(index), header });
  }
  return { ...table, columns, traits };
}

function describedBy({ name, fields = {}, traits = {} }: ShopSystem, table: Table): Table {
  const found = Object.entries(fields).flatMap(([field, names]) => {
    const column = names && table.columns[columnOf(table, names)];
    return column === undefined ? [] : [[field, column]];
  });
  const allTraits = new Map(table.traits);
  for (const [names, given] of Object.entries(traits)) {
    for (const [index, column] of table.columns.entries()) {
      // A format that has lists of its own has already said what stands between their values.
      if (names.split(" ").includes(nameKey(column)))
        allTraits.set(index, { ...given, ...allTraits.get(index) });
    }
  }
  return {
    ...table,
    system: name,
    fieldColumns: { ...Object.fromEntries(found), ...table.fieldColumns },
    traits: allTraits,
  };
}
