// The refusal to serve a shop that this machine's memory could not hold.

import { checkMemory } from "../models/memory.js";
import { checkpointBytes } from "../store/catalog/checkpoints.js";
import { countItemsEver } from "../store/catalog/items.js";
import type { Database } from "../store/database/database.js";
import { activeModelBytes } from "../store/models/models.js";

/** As measured. `item` is for its tries and counts, and `usualItem` for a title and four attributes. */
const bytes = { always: 250e6, model: 150e6, item: 100, usualItem: 220 };

export async function checkRoomToServe(db: Database): Promise<void> {
  const items = await countItemsEver(db);
  // A checkpoint is the catalog as it lies in memory.
  const catalog = (await checkpointBytes(db)) || items * bytes.usualItem;
  const model = await activeModelBytes(db);
  checkMemory(
    bytes.always + catalog + items * bytes.item + (model && model + bytes.model),
    `A server of ${items} items with the active model`,
    "Use a larger machine.",
  );
}
