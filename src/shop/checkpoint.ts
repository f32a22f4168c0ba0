// Turns a process's copy of the catalog into a checkpoint, and a checkpoint into such a copy.

import { type CatalogItems, freeze, frozenLayout, thaw } from "../constraints/frozen.js";
import {
  type Checkpoint,
  completeCheckpoint,
  findCheckpoint,
} from "../store/catalog/checkpoints.js";
import { readChunks, writeChunks } from "../store/database/chunks.js";
import type { Database } from "../store/database/database.js";

export type CatalogStart = CatalogItems & Omit<Checkpoint, "outline"> & { epoch: string };

export async function readCheckpoint(db: Database): Promise<CatalogStart | undefined> {
  const found = await findCheckpoint(db, frozenLayout());
  if (!found) return undefined;
  const { outline, ...facts } = found;
  const { arrays, ...catalog } = thaw(outline);
  // It is cut short only if a newer one has just replaced it.
  const isWhole = await readChunks(db, { table: "CheckpointChunk", owner: facts.id }, arrays);
  return isWhole ? { ...catalog, ...facts } : undefined;
}

/** The catalog must not change meanwhile. */
export async function writeCheckpoint(
  db: Database,
  catalog: CatalogItems,
  facts: Omit<Checkpoint, "outline">,
): Promise<void> {
  const { outline, arrays } = freeze(catalog);
  await writeChunks(db, { table: "CheckpointChunk", owner: facts.id }, [arrays]);
  await completeCheckpoint(db, { ...facts, outline });
}
