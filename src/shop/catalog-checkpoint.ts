// Turns a process's copy of the catalog into a checkpoint, and a checkpoint into such a copy.

import { type CatalogItems, catalogLayout, catalogRecipes } from "../constraints/frozen.js";
import { freeze } from "../engine/freezer.js";
import {
  type Checkpoint,
  completeCheckpoint,
  findCheckpoint,
} from "../store/catalog/checkpoints.js";
import { writeChunks } from "../store/database/chunks.js";
import type { Database } from "../store/database/database.js";
import { thawStored } from "./thawing.js";

export type CatalogStart = CatalogItems & Omit<Checkpoint, "outline"> & { epoch: string };

export async function readCheckpoint(db: Database): Promise<CatalogStart | undefined> {
  const found = await findCheckpoint(db, catalogLayout());
  if (!found) return undefined;
  const { outline, ...facts } = found;
  const chunks = { table: "CheckpointChunk", owner: facts.id } as const;
  const catalog = await thawStored<CatalogItems>(db, chunks, outline, catalogRecipes);
  return catalog && { ...catalog, ...facts };
}

/** The catalog must not change meanwhile. */
export async function writeCheckpoint(
  db: Database,
  { items, attributes }: CatalogItems,
  facts: Omit<Checkpoint, "outline">,
): Promise<void> {
  const { outline, arrays } = freeze({ items, attributes }, catalogRecipes);
  await writeChunks(db, { table: "CheckpointChunk", owner: facts.id }, [arrays]);
  await completeCheckpoint(db, { ...facts, outline });
}
