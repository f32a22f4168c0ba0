// Reads a file of items or users as entries: one for each ID, and one for each variant.

import { readSoleQuantities } from "../store/catalog/sole-quantities.js";
import { parentsOf, storedTypes } from "../store/catalog/stored-shapes.js";
import type { Database } from "../store/database/database.js";
import { checkId, checkItem } from "../store/validation.js";
import { AttributeColumns, snakeCase } from "./attribute-columns.js";
import { BadRow, quoted, readId, readText, readVector, wholeNumber } from "./cells.js";
import { faultOfCutEntry } from "./cut-row.js";
import { LastRows } from "./last-rows.js";
import { listingReader } from "./listing.js";
import { nameKey } from "./mapping.js";
import { type Entry, handDownQuantity, type Joined, joinRows, quantityNames } from "./same-id.js";
import {
  attempt,
  type BadRows,
  type ColumnUse,
  fieldUses,
  refuse,
  rowsOf,
  type Source,
  type Stage,
} from "./steps.js";
import type { Row } from "./table.js";
import { VariantIds } from "./variant-ids.js";

export interface EntryFile {
  columns: ColumnUse[];
  notes: string[];
  /** One pass over the file. An ID is yielded after its last row, so few rows wait in memory. */
  read(stage: Stage, badRows?: BadRows): AsyncGenerator<Joined[]>;
  /** If these entries hold the last row and it seems cut short, it is bad from now on. */
  checkEnd(entries: Entry[], badRows: BadRows): Promise<void>;
}

/** Where a file numbers its options, a column such as Size would only repeat one of them. */
const choiceColumns = [
  /^option\d+value$/,
  /^(option\d*(value)?|variant(title|name)?|size|colou?r)$/,
];
const skuColumns = ["variantsku", "sku", "variantid"];

/** Takes a pass over the file to learn its columns' types and where each ID ends. */
export async function surveyEntries(
  source: Source,
  kind: "items" | "users",
  db: Database,
): Promise<EntryFile> {
  const { table, mapping, limits } = source;
  const taken = new Set(mapping.values());
  const keys = table.columns.map((c, index) =>
    kind === "items" && !taken.has(index) ? nameKey(c) : "",
  );
  const choiceColumn = choiceColumns.find((pattern) => keys.some((key) => pattern.test(key)));
  const choiceIndices = keys.flatMap((key, index) => (choiceColumn?.test(key) ? index : []));
  const skuIndex = skuColumns.map((key) => keys.indexOf(key)).find((index) => index >= 0) ?? -1;
  const choicesOf = ({ cells }: Row): string[] => choiceIndices.map((at) => readText(cells[at]));
  const idIndex = mapping.get("id") as number;
  const field = (row: Row, name: string, read: (text: string) => string): Entry["title"] => {
    const index = mapping.get(name);
    return index === undefined ? undefined : read(row.cells[index]) || null;
  };
  const fields = fieldUses(source);
  const idOf = (row: Row): string => {
    const id = field(row, "id", readId) ?? "";
    refuse(checkId(["id"], id, limits), fields);
    if (/^(Grand [Tt]otal|Totals?|TOTALS?):?$/.test(id) && !field(row, "title", readText)) {
      throw new BadRow(`${quoted(id)} looks like a row of totals. Remove it.`);
    }
    return id;
  };

  const attributes = new AttributeColumns(source, await storedTypes(db, kind));
  // Rows are numbered, since two may have one line.
  const lastRows = new LastRows();
  const { ids } = lastRows;
  const variantIds = new VariantIds(ids);
  let rowCount = 0;
  let lastCell: string | undefined;
  for await (const rows of rowsOf(source, "Reading")) {
    for (const row of rows) {
      const id = attempt(row, idOf);
      rowCount++;
      if (row.isUnfinished) lastCell ??= row.cells[table.lastColumn as number];
      if (id === undefined) continue;
      attributes.see(row);
      lastRows.see(rowCount, id);
      if (skuIndex < 0) continue;
      const sku = wholeNumber(row.cells[skuIndex]);
      variantIds.see(id, { sku, choices: choicesOf(row) }, row.line);
    }
  }
  const mayHaveVariants = skuIndex >= 0 || choiceColumn !== undefined;
  const choiceNames = choiceIndices.map((index) => snakeCase(table.columns[index]));
  if (mayHaveVariants) await variantIds.readStored(db, choiceNames);
  const productIds = mayHaveVariants ? ids.pages(500) : [];
  const quantities = await readSoleQuantities(db, productIds, quantityNames, choiceNames);
  const storedParents = await parentsOf(db, table.productsNameVariants ? ids.pages() : []);
  const readAttributes = attributes.reader();
  const columns = [
    ...fields,
    ...attributes.uses(),
    ...Array.from(source.skipped, (index) => ({ column: table.columns[index] })),
  ];

  const vectorIndex = mapping.get("vector");
  const readListing = listingReader(source);
  let isCut = false;
  const entryOf = (row: Row): Entry => {
    if (isCut && row.isUnfinished) throw new BadRow("It is cut short.");
    const id = idOf(row);
    const given = field(row, "parentId", readId);
    const storedParent = storedParents.get(id);
    const parentId = !given && storedParent && !ids.has(storedParent) ? storedParent : given;
    const item = {
      id,
      title: field(row, "title", readText),
      description: field(row, "description", readText),
      // Some exports name a product as its own parent.
      parentId: parentId === id ? null : parentId,
      vector:
        vectorIndex === undefined
          ? undefined
          : readVector(row.cells[vectorIndex], table.columns[vectorIndex]),
      attributes: readAttributes(row),
    };
    refuse(checkItem(item, limits), columns);
    const sku = readId(row.cells[skuIndex] ?? "");
    const skuIsVariant = table.skuIsVariant?.(row);
    const { line, aliases, formerId } = row;
    const endLine = row.isUnfinished ? line : undefined;
    const listed = row.needsParent && !parentId ? false : readListing(row);
    return {
      ...item,
      line,
      choices: choicesOf(row),
      sku,
      skuIsVariant,
      listed,
      aliases,
      formerId,
      endLine,
    };
  };

  return {
    columns,
    notes: variantIds.note ? [`${table.name}:${variantIds.note}`] : [],
    async checkEnd(entries, badRows): Promise<void> {
      const entry = isCut ? undefined : entries.findLast(({ endLine }) => endLine);
      const use =
        entry && columns.find(({ column }) => column === table.columns[table.lastColumn ?? -1]);
      const fault =
        use && (await faultOfCutEntry(db, kind, { entries, entry, cell: lastCell ?? "", use }));
      if (!fault) return;
      badRows.add(entry.endLine as number, fault);
      isCut = true;
    },
    async *read(stage, badRows): AsyncGenerator<Joined[]> {
      const waiting = new Map<string, Entry[]>();
      // An ID's first row holds values that its later rows leave empty. If it is bad, they are
      // refused too, since importing them alone would remove those values.
      const badStarts = new Map<string, number>();
      let badEnd = false;
      const read = (row: Row): Entry => {
        const entry = entryOf(row);
        if (badEnd && row.isUnfinished) throw new BadRow("Its product is left as it is.");
        const line = badStarts.get(entry.id);
        if (line) throw new BadRow(`The first row with this ID, on line ${line}, is bad.`);
        return entry;
      };
      let number = 0;
      for await (const rows of rowsOf(source, stage)) {
        yield rows.flatMap((row) => {
          const entry = attempt(row, read, badRows);
          // A reader may have made more rows from the last one, and they share its fault.
          if (!entry && row.isUnfinished) badEnd = true;
          const badId = entry ? "" : wholeNumber(row.cells[idIndex] ?? "");
          if (ids.has(badId) && !waiting.has(badId) && !badStarts.has(badId))
            badStarts.set(badId, row.line);
          if (entry && !waiting.get(entry.id)?.push(entry)) waiting.set(entry.id, [entry]);
          const id = lastRows.idEndingAt(++number) ?? "";
          const complete = waiting.get(id);
          waiting.delete(id);
          if (!complete) return [];
          const joined = joinRows(complete, variantIds, table.variantAttributes);
          return handDownQuantity(joined, quantities.get(id));
        });
      }
    },
  };
}
