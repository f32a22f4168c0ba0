// What the importer knows of one kind of file that a shop system writes. Columns are named as
// `nameKey` writes them, with spaces between the names that one column may have.

import type { Kind } from "../fields.js";
import type { ColumnTraits, Table } from "../table.js";

export interface ShopSystem {
  /** As in "Read as ...". */
  name: string;
  kind: Kind;
  /** A file is this system's if it has each of these columns. */
  signs: string[];
  /** Gives a header's English name. All else here goes by those. */
  translate?(header: string): string;
  /** Undoes the system's quirks. Undefined if the rows show that the file is not this system's. */
  adapt?(table: Table): Table | Promise<Table | undefined>;
  /** The column of each field, or "" for none. Other fields, and missing columns, go by the usual names. */
  fields?: Record<string, string>;
  /** For all the columns that have one of these names. */
  traits?: Record<string, ColumnTraits>;
}
