// Stores a model that was trained elsewhere, and turns a stored model into files.

import { InputError } from "../errors.js";
import type { ImportedModel } from "../models/kinds/imported/model.js";
import { modelKind } from "../models/kinds.js";
import {
  type ExportedFiles,
  readModelFile,
  rowsByItem,
  writeModelFile,
} from "../models/model-file.js";
import { IdTable } from "../search/id-table.js";
import { PackedTexts } from "../search/packed-texts.js";
import { scanItemIds } from "../store/catalog/item-ids.js";
import { headVersion } from "../store/database/change-log.js";
import type { Database } from "../store/database/database.js";
import {
  findActiveModel,
  type Model,
  readModelBytes,
  requireModel,
  saveModel,
} from "../store/models/models.js";
import { rollOut } from "../store/models/processes.js";
import { indicesBelow } from "../tensor/matrix.js";

export interface ImportReport {
  record: Model;
  /** How many of the catalog's items the model has codes for, and how many not. */
  coded: number;
  uncoded: number;
  /** IDs in the codes file that name no item, or name a variant. */
  unknownIds: string[];
}

export async function storeImportedModel(
  db: Database,
  { model, ids }: { model: ImportedModel; ids: string[] },
  { activate }: { activate: boolean },
): Promise<ImportReport> {
  const catalogVersion = await headVersion(db);
  const products = new IdTable();
  for await (const page of scanItemIds(db))
    for (const { id, number, isVariant } of page) if (!isVariant) products.put(number, id);
  const numbers = indicesBelow(ids.length).map((row) => products.find(ids[row]));
  // As in any JSON object, the last entry for an ID counts.
  const lastRows = rowsByItem(numbers);
  const rows = indicesBelow(ids.length).filter((row) => lastRows[numbers[row]] === row);
  if (rows.length === 0) {
    throw new InputError(
      `None of the ${ids.length} IDs in the codes file, such as "${ids[0]}", names an item in the catalog. Check the IDs, or run: espalier import items FILE`,
    );
  }
  const { depth, settings } = model;
  const codes = new Uint16Array(rows.length * depth);
  rows.forEach((row, at) => {
    codes.set(model.codes.subarray(row * depth, (row + 1) * depth), at * depth);
  });
  const kind = "imported";
  const itemNumbers = rows.map((row) => numbers[row]);
  const bytes = writeModelFile({ kind, itemNumbers, model: { ...model, codes } });
  const record = await saveModel(db, { kind, settings, catalogVersion, bytes });
  if (activate) await rollOut(db, record);
  const unknownIds = ids.filter((_, row) => numbers[row] < 0);
  return { record, coded: rows.length, uncoded: products.count - rows.length, unknownIds };
}

/** With no ID it takes the active model. */
export async function exportModel(
  db: Database,
  wantedId?: string,
): Promise<{ id: string; files: ExportedFiles }> {
  const id = wantedId ?? (await findActiveModel(db))?.id;
  if (id === undefined) {
    throw new InputError("No model is active. Name one with --model, or run: espalier train");
  }
  const { kind, itemNumbers, model } = readModelFile(
    await readModelBytes(db, await requireModel(db, id)),
  );
  const idOf = new PackedTexts();
  for await (const page of scanItemIds(db, { withDeleted: true }))
    for (const item of page) idOf.add(item.number, item.id);
  const ids = Array.from(itemNumbers, (number) => idOf.get(number));
  const about = `${JSON.stringify({ id, kind, settings: model.settings }, null, 2)}\n`;
  return { id, files: { ...modelKind(kind).export(model, ids), "espalier.json": about } };
}
