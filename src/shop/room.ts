// The refusal to serve a shop that this machine's memory could not hold.

import { checkMemory } from "../models/memory.js";
import { countItemsEver } from "../store/catalog/items.js";
import type { Database } from "../store/database/database.js";
import { activeModelBytes } from "../store/models/models.js";

/** For items with a short title and no attributes, so that nothing is refused that would fit. */
const leastBytes = { always: 200e6, item: 150 };

export async function checkRoomToServe(db: Database): Promise<void> {
  const items = await countItemsEver(db);
  checkMemory(
    leastBytes.always + items * leastBytes.item + (await activeModelBytes(db)),
    `A server of ${items} items with the active model`,
    "Use a larger machine.",
  );
}
