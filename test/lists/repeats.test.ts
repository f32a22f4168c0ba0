// A server that has lived through writes answers as one that starts after them.

import { expect, test } from "vitest";
import { generateShop } from "../../src/demo/shop.js";
import { upsertItems } from "../../src/store/catalog/items.js";
import { recordEvents } from "../../src/store/events/record.js";
import { trainModel } from "../../src/training/train-model.js";
import { temporaryDatabase } from "../support/database.js";
import { startServer } from "../support/server.js";

test.each(["generative", "gpt4rec"])("%s gives the same pages on a new replica", async (kind) => {
  const db = await temporaryDatabase();
  const { items, events, users } = generateShop({ items: 200, users: 60 });
  await upsertItems(db, items);
  await recordEvents(db, events);
  await trainModel(db, { kind, settings: { epochs: 1, width: 32 }, activate: true });
  const options = { strategy: "BEAM", beamWidth: 20 };
  async function pagesOf(server) {
    const pages = users
      .slice(0, 8)
      .map(({ id }) => server.recommend({ userId: id, options, first: 20 }));
    return (await Promise.all(pages)).map(({ edges }) => edges);
  }

  const running = await startServer(db);
  const twins = items.slice(0, 60).map((item) => ({ ...item, id: `twin-${item.id}` }));
  // While they exist, they make half of the titles' first words common.
  const passing = items.flatMap(({ title }, at) =>
    title < "M"
      ? [0, 1, 2].map((copy) => ({ id: `passing-${at}-${copy}`, title: title.split(" ")[0] }))
      : [],
  );
  const idsOf = (some) => some.map(({ id }) => id);
  for (const write of [
    () => running.upsertItems([...twins, ...passing]),
    () => running.deleteItems(idsOf([...passing, ...twins.slice(10), ...items.slice(100, 120)])),
    () => running.upsertItems([{ id: twins[0].id, parentId: items[0].id }]),
    () => running.upsertItems([twins[20], items[100], { id: items[1].id, title: items[2].title }]),
  ]) {
    await pagesOf(running);
    expect((await write()).userErrors).toEqual([]);
  }
  expect(await pagesOf(running)).toEqual(await pagesOf(await startServer(db)));
});
