// Turns a process's copy of the catalog into a checkpoint, and a checkpoint into such a copy.

import { type CatalogItems, freeze, frozenLayout, thaw } from "../constraints/frozen.js";
import {
  type Checkpoint,
  completeCheckpoint,
  findCheckpoint,
} from "../store/catalog/checkpoints.js";
import { ChunkReader, writeChunks } from "../store/database/chunks.js";
import type { Database } from "../store/database/database.js";

export type CatalogStart = CatalogItems & Checkpoint & { epoch: string };

export async function readCheckpoint(db: Database): Promise<CatalogStart | undefined> {
  const found = await findCheckpoint(db, frozenLayout());
  if (!found) return undefined;
  const reader = new ChunkReader(db, { table: "CheckpointChunk", owner: found.id });
  const outline = Buffer.alloc(found.outlineBytes);
  // It is cut short only if a newer one has just replaced it.
  if (!(await reader.fill([outline]))) return undefined;
  const { arrays, ...catalog } = thaw(outline.toString());
  return (await reader.fill(arrays)) ? { ...catalog, ...found } : undefined;
}

/** The catalog must not change meanwhile. */
export async function writeCheckpoint(
  db: Database,
  catalog: CatalogItems,
  facts: Omit<Checkpoint, "outlineBytes">,
): Promise<void> {
  const frozen = freeze(catalog);
  const outline = Buffer.from(frozen.outline);
  await writeChunks(db, { table: "CheckpointChunk", owner: facts.id }, [outline, ...frozen.arrays]);
  await completeCheckpoint(db, { ...facts, outlineBytes: outline.length });
}
