// Reads a checkpoint of either kind back into memory.

import { type Recipes, thaw } from "../engine/freezer.js";
import { log } from "../log.js";
import { type Chunks, readChunks } from "../store/database/chunks.js";
import type { Database } from "../store/database/database.js";

/** Undefined if it is damaged, or was deleted meanwhile. It only saves time, so that never stops a start. */
export async function thawStored<Whole>(
  db: Database,
  chunks: Chunks,
  outline: string,
  recipes: Recipes,
): Promise<Whole | undefined> {
  try {
    return await thaw<Whole>(outline, recipes, (arrays) => readChunks(db, chunks, arrays));
  } catch (err) {
    log.warn({ err, ...chunks }, "A checkpoint cannot be read, and is passed over");
    return undefined;
  }
}
