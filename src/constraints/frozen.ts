// The catalog's items and attributes as bytes, just as they lie in memory. Thawing them is little
// more than a copy, where building them means parsing and indexing every item.

import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { parse, stringify } from "devalue";
import { once } from "es-toolkit/function";
import { mapValues } from "es-toolkit/object";
import { Bitmap } from "../engine/bitmap.js";
import { IdTable } from "../search/id-table.js";
import { PackedTexts } from "../search/packed-texts.js";
import { Aliases } from "./aliases.js";
import { AttributeTable } from "./attribute-table.js";
import { keyed, Time } from "./cells.js";
import { Column } from "./column.js";
import { Dictionary } from "./dictionary.js";
import { IdColumn } from "./id-column.js";
import { ItemIndex } from "./item-index.js";
import { LastVariants } from "./last-variants.js";
import { PackedCells } from "./packed-cells.js";
import { Variants } from "./variants.js";

export interface CatalogItems {
  items: ItemIndex;
  attributes: AttributeTable;
}

/** Each is frozen with all its fields. Freezing fails on an object of any other class. */
const classes = {
  Aliases,
  AttributeTable,
  Column,
  Dictionary,
  IdColumn,
  IdTable,
  ItemIndex,
  LastVariants,
  PackedCells,
  PackedTexts,
  Time,
  Variants,
};
const arrayMakers: Record<string, (length: number) => ArrayBufferView> = {
  Buffer: (length) => Buffer.alloc(length),
  Int32Array: (length) => new Int32Array(length),
  Uint32Array: (length) => new Uint32Array(length),
  Float64Array: (length) => new Float64Array(length),
};

/** Changes with the code that gives the bytes their meaning, so only that same code ever thaws them. */
export const frozenLayout = once((): string => {
  const hash = createHash("sha256");
  for (const path of [".", "../store/catalog"]) {
    const folder = new URL(`${path}/`, import.meta.url);
    for (const name of readdirSync(folder).sort())
      if (/\.[jt]s$/.test(name)) hash.update(readFileSync(new URL(name, folder)));
  }
  return hash.digest("base64url");
});

/** `outline` is all but the arrays' contents. The arrays are not copies, so nothing may change meanwhile. */
export function freeze({ items, attributes }: CatalogItems): {
  outline: string;
  arrays: Uint8Array[];
} {
  const arrays: Uint8Array[] = [];
  const outline = stringify(
    { items, attributes },
    {
      ...mapValues(classes, (Class) => (value: unknown) => value instanceof Class && { ...value }),
      Bitmap: (value) => value instanceof Bitmap && [value.words],
      Keyed: (value) => value === keyed && [],
      Numbers: (value) =>
        ArrayBuffer.isView(value) && [
          arrays.push(bytesOf(value)) - 1,
          value.constructor.name,
          (value as Uint8Array).length,
        ],
    },
  );
  return { outline, arrays };
}

/** The caller fills the `arrays` with the bytes of those that were frozen. */
export function thaw(outline: string): CatalogItems & { arrays: Uint8Array[] } {
  const arrays: Uint8Array[] = [];
  const catalog: CatalogItems = parse(outline, {
    ...mapValues(
      classes,
      (Class) => (fields: object) => Object.assign(Object.create(Class.prototype), fields),
    ),
    Bitmap: ([words]) => Bitmap.fromWords(words),
    Keyed: () => keyed,
    Numbers([place, type, length]): ArrayBufferView {
      const array = arrayMakers[type](length);
      arrays[place] = bytesOf(array);
      return array;
    },
  });
  return { ...catalog, arrays };
}

function bytesOf({ buffer, byteOffset, byteLength }: ArrayBufferView): Uint8Array {
  return new Uint8Array(buffer, byteOffset, byteLength);
}
