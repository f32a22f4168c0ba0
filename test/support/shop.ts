// A database that holds a generated shop and a model.

import { generateShop } from "../../src/demo/shop.js";
import { upsertItems } from "../../src/store/catalog/items.js";
import { recordEvents } from "../../src/store/events/record.js";
import { trainQuickly } from "./server.js";

export async function stockAndTrain(db, { items = 200, users = 100, epochs } = {}) {
  const shop = generateShop({ items, users });
  await upsertItems(db, shop.items);
  await recordEvents(db, shop.events);
  const seenBy = (userId) =>
    shop.events.filter((event) => event.userId === userId).map(({ itemId }) => itemId);
  return {
    ids: shop.items.map(({ id }) => id),
    userIds: shop.users.map(({ id }) => id),
    seenBy,
    model: await trainQuickly(db, { epochs }),
  };
}
