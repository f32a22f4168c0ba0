// Makes one item or user, and any variants, of the rows that share an ID.

import { isDeepStrictEqual } from "node:util";
import type { SoleQuantity } from "../store/catalog/sole-quantities.js";
import type { AttributePatch } from "./attribute-columns.js";
import { labelOf, type Variant, type VariantIds } from "./variant-ids.js";

/** An item or a user as one row has it. A field is undefined where the file has no such column. */
export interface Entry extends Variant {
  line: number;
  id: string;
  title?: string | null;
  description?: string | null;
  parentId?: string | null;
  vector?: number[] | null;
  attributes: AttributePatch;
  /** True if, as its item's only row, it has a variant too, which orders name by its SKU. */
  skuIsVariant?: boolean;
  listed?: boolean;
  /** These two are as in `Row`. */
  aliases?: string[];
  formerId?: string;
  /** The file's last line, if it is one of this entry's and has no end. */
  endLine?: number;
}

export interface Joined {
  entries: Entry[];
  /** Rows with a value that an earlier row's value overruled. */
  disagreements: { line: number; message: string }[];
}

const mostNamed = 5;
const variantsOwn =
  /^(variant_.*|sku|barcode|ean|gtin|upc|option_?\d*(_value)?|size|colou?r|inventory_.*|compare_at_price|cost_per_item)$/;
/**
 * Stock counts stay on the variants even when they are all equal. On the parent, a feed would never
 * correct the count, and a new variant would inherit it.
 */
export const quantityNames = [
  "variant_inventory_qty",
  "variant_inventory_quantity",
  "inventory_qty",
  "inventory_quantity",
];

/** `variantAttributes` matches the attributes that the file's format keeps on variants. */
export function joinRows(rows: Entry[], ids: VariantIds, variantAttributes?: RegExp): Joined {
  const whole = rows.length === 1 ? { entries: rows, disagreements: [] } : fillIn(rows);
  if (whole.entries[0].parentId) return whole;
  const groups = groupVariants(rows);
  if (groups.size < 2) return withSoleVariant(whole, ids);

  const [parent] = whole.entries;
  const joined = [...groups.values()].map(fillIn);
  const variants = joined.map(({ entries: [entry] }) => entry);
  const ofVariants = new Set([...groups.values()].flat());
  const parentRows = rows.filter((row) => !ofVariants.has(row));
  // Shop exports write what all variants share on every row, or with the title on the first alone.
  const sharesOnFirstRow =
    variantAttributes || variants.slice(1).every(({ title }) => title === null);
  const attributes = { ...parent.attributes };
  for (const [name, value] of Object.entries(parent.attributes)) {
    const values = variants.map((variant) => variant.attributes[name]);
    const onFirstRowAlone =
      sharesOnFirstRow &&
      !variantsOwn.test(name) &&
      !variantAttributes?.test(name) &&
      values.slice(1).every((v) => v === null);
    const showing = onFirstRowAlone ? [values[0] ?? value] : values;
    if (
      !quantityNames.includes(name) &&
      showing.every((shown) => isDeepStrictEqual(shown, value))
    ) {
      for (const variant of variants) variant.attributes[name] = null;
    } else {
      attributes[name] =
        parentRows.map((row) => row.attributes[name]).find((v) => v !== null) ?? null;
    }
  }
  const own = (variant: Entry, field: "title" | "description"): string | null | undefined =>
    variant[field] && variant[field] === parent[field] ? null : variant[field];
  const listed = rows.some((row) => row.listed) || parent.listed;
  const aliases = parent.aliases?.filter((name) =>
    rows.every((row) => row.aliases?.includes(name)),
  );
  const labels = [...groups.keys()];
  const known = ids.of(
    parent.id,
    variants.map(({ choices, sku }, at) => ({ choices, sku, label: labels[at] })),
  );
  return {
    entries: [
      { ...parent, attributes, listed, aliases },
      ...variants.map((variant, index) => ({
        ...variant,
        id: known[index] ?? `${parent.id}/${labels[index]}`,
        parentId: parent.id,
        // Shop exports give a whole product's status on its first row.
        listed: listed ? variant.listed : undefined,
        title: own(variant, "title"),
        description: own(variant, "description"),
      })),
    ],
    disagreements: joined.flatMap(({ disagreements }) => disagreements),
  };
}

/**
 * A product with one row holds its quantity itself. When it gets several variants from a file that
 * leaves that column out, the quantity goes to the variant that it was of, or all would take it.
 */
export function handDownQuantity(joined: Joined, stored: SoleQuantity | undefined): Joined {
  const [parent, ...variants] = joined.entries;
  if (!stored || variants.length < 2) return joined;
  const heir = variants.find(({ id, choices }) =>
    stored.variantId === null
      ? stored.choices.some(Boolean) && isDeepStrictEqual(choices, stored.choices)
      : id === stored.variantId,
  );
  for (const [name, quantity] of Object.entries(stored.quantities)) {
    if (Object.hasOwn(parent.attributes, name)) continue;
    parent.attributes[name] = null;
    if (heir && !stored.overridden.includes(name)) heir.attributes[name] = quantity;
  }
  return joined;
}

/** Adds a product's only variant, with its own values cleared so that it inherits the parent's. */
function withSoleVariant(joined: Joined, ids: VariantIds): Joined {
  const [parent] = joined.entries;
  const { line, choices, sku, formerId } = parent;
  if (!sku && !choices.some(Boolean)) return joined;
  const [id] = ids.of(parent.id, [{ choices, sku, label: labelOf(choices) || sku }]);
  if (!id || (!parent.skuIsVariant && !ids.hasStored(parent.id, id))) return joined;
  const attributes = Object.fromEntries(Object.keys(parent.attributes).map((name) => [name, null]));
  const listed = parent.listed || undefined;
  const variant = { line, choices, sku, formerId, id, parentId: parent.id, attributes, listed };
  return { ...joined, entries: [parent, variant] };
}

/** By label, such as "M/Blue". Empty unless two rows differ in a SKU or a choice that both give. */
function groupVariants(rows: Entry[]): Map<string, Entry[]> {
  const differ = (read: (row: Entry) => string): boolean =>
    new Set(rows.map(read).filter(Boolean)).size > 1;
  const byChoice = rows[0].choices.some((_, index) => differ(({ choices }) => choices[index]));
  const groups = new Map<string, Entry[]>();
  if (!byChoice && !differ(({ sku }) => sku)) return groups;
  for (const row of rows) {
    const label = (byChoice && labelOf(row.choices)) || row.sku;
    if (label && groups.get(label)?.push(row) === undefined) groups.set(label, [row]);
  }
  return groups;
}

function fillIn([first, ...later]: Entry[]): Joined {
  const entry = { ...first, attributes: { ...first.attributes } };
  const disagreements: Joined["disagreements"] = [];
  for (const row of later) {
    const names: string[] = [];
    const pick = <Value>(name: string, earlier: Value, value: Value): Value => {
      if (earlier != null && value != null && !isDeepStrictEqual(earlier, value)) names.push(name);
      return earlier ?? value;
    };
    for (const field of ["title", "description", "parentId"] as const) {
      entry[field] = pick(field, entry[field], row[field]);
    }
    for (const [name, value] of Object.entries(row.attributes)) {
      entry.attributes[name] = pick(name, entry.attributes[name], value);
    }
    entry.vector = pick("vector", entry.vector, row.vector);
    entry.sku ||= row.sku;
    entry.listed ??= row.listed;
    entry.endLine ??= row.endLine;
    if (names.length === 0) continue;
    const more = names.length > mostNamed ? ` and ${names.length - mostNamed} more` : "";
    const message = `Line ${first.line} has the same ID, and another ${names.slice(0, mostNamed).join(", ")}${more}. The earlier values count.`;
    disagreements.push({ line: row.line, message });
  }
  return { entries: [entry], disagreements };
}
