// How the catalog's items and attributes are frozen for a checkpoint.

import { once } from "es-toolkit/function";
import { Bitmap } from "../engine/bitmap.js";
import { hashOfCode, type Recipes, withAllFields } from "../engine/freezer.js";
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

export const catalogRecipes: Recipes = {
  ...withAllFields({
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
  }),
  Bitmap: {
    freeze: (value) => value instanceof Bitmap && [value.words],
    thaw: ([words]: [Uint32Array]) => Bitmap.fromWords(words),
  },
  Keyed: { freeze: (value) => value === keyed && [], thaw: () => keyed },
};

export const catalogLayout = once((): string =>
  hashOfCode(import.meta.url, [".", "../search", "../store/catalog"]),
);
