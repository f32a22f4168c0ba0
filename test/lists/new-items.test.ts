// Items that come after the training, with each kind of model.

import { describe, expect, test } from "vitest";
import { generateShop } from "../../src/demo/shop.js";
import { stockShop } from "../../src/demo/stock.js";
import { trainModel } from "../../src/training/train-model.js";
import { temporaryDatabase } from "../support/database.js";
import { startServer } from "../support/server.js";

const db = await temporaryDatabase();
const shop = generateShop({ items: 300, users: 400 });
await stockShop(db, shop);
const api = await startServer(db);

// All are trained first, so that none learns from the events that another's test makes up.
const models = [];
for (const [kind, settings] of [
  ["generative", { epochs: 6 }],
  ["nova-bert", { epochs: 4, layers: 1 }],
  ["diffrec", { epochs: 20 }],
  ["gpt4rec", { epochs: 2, width: 16 }],
])
  models.push([kind, (await trainModel(db, { kind, settings, activate: false })).id]);

describe.each(models)("with %s", (kind, model) => {
  test("a new item is a candidate at once, and its first events lift it", async () => {
    const given = shop.items.filter(({ parentId }) => !parentId)[7 * kind.length];
    const id = `new-for-${kind}`;
    await api.upsertItems([{ ...given, id, title: `${given.title} Quixotic` }]);
    const options = { model, strategy: "BEAM" };
    const listOf = (first) => api.recommend({ recentItemIds: [given.id], options, first });
    const before = await listOf(40);
    expect(before.edges.find(({ node }) => node.id === id)?.source).toBe("MODEL");

    const shoppers = Array.from({ length: 12 }, (_, at) => `${kind}-${at}`);
    await api.recordEvents(
      shoppers.flatMap((userId) => [given.id, id].map((itemId) => ({ userId, itemId }))),
    );
    expect((await listOf(10)).ids.slice(0, 3)).toContain(id);
    await api.mutate("deleteItems", { ids: ["[ID!]!", [id]] });
  });
});
