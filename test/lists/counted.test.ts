// The lists of a shop that has orders and no model.

import { expect, test } from "vitest";
import { upsertItems } from "../../src/store/catalog/items.js";
import { recordEvents } from "../../src/store/events/record.js";
import { temporaryDatabase } from "../support/database.js";
import { kitOf, listOf, plantedShop, range, stapleOf, stock } from "../support/orders.js";
import { startServer } from "../support/server.js";

const db = await temporaryDatabase();
await stock(db, plantedShop(600));
const [writer, replica] = [await startServer(db), await startServer(db)];
const idsOf = async (field) => (await listOf(replica, field)).ids;

test("a cart gets its companions, and a customer their staple", async () => {
  const [first, ...rest] = kitOf(3);
  const { ids, sources } = await listOf(replica, `boughtTogether(itemIds: ["${first}"], first: 3)`);
  expect([ids.sort(), sources]).toEqual([rest, ["COUNTS"]]);
  expect(await idsOf('buyAgain(userId: "user-7", first: 1)')).toEqual([stapleOf(7)]);
  const given = JSON.stringify([stapleOf(8), "unknown", stapleOf(7)]);
  expect(await idsOf(`rank(userId: "user-7", itemIds: ${given})`)).toEqual([7, 8].map(stapleOf));
});

test("an unknown cart gets what is popular, and a stranger has nothing to buy again", async () => {
  for (const cart of ["[]", '["unknown"]']) {
    const { ids, sources } = await listOf(replica, `boughtTogether(itemIds: ${cart})`);
    expect([ids.length, sources]).toEqual([10, ["POPULAR"]]);
  }
  expect(await idsOf('buyAgain(userId: "stranger")')).toEqual([]);
});

test("after one stray view, at least half of a regular's top 10 stays", async () => {
  const home = (recent) =>
    idsOf(
      `recommendations(userId: "user-7", recentItemIds: ${JSON.stringify(recent)}, options: { includeSeen: true })`,
    );
  const before = await home([]);
  for (const kit of range(5)) {
    const after = await home([kitOf(kit)[0]]);
    expect(after.filter((id) => before.includes(id)).length).toBeGreaterThanOrEqual(5);
  }
});

test("an order of 5,000 lines and a bot's events do not bend others' lists", async () => {
  const [old] = kitOf(3);
  const fields = [
    `boughtTogether(itemIds: ["${old}"], first: 3)`,
    `recommendations(recentItemIds: ["${old}"], first: 3)`,
    'recommendations(userId: "user-7", options: { includeSeen: true }, first: 3)',
  ];
  const lists = async () => (await Promise.all(fields.map(idsOf))).map((ids) => ids.sort());
  const before = await lists();
  const junk = range(4_999).map((at) => `junk-${at}`);
  await upsertItems(
    db,
    junk.map((id) => ({ id })),
  );
  const line = (itemId) => ({ userId: "dealer", itemId, type: "purchase", orderId: "huge" });
  await recordEvents(db, [...junk, old].map(line));
  expect(await lists()).toEqual(before);

  const deeds = range(1_500).flatMap((at) =>
    [old, junk[0]].flatMap((itemId) => [
      { userId: "bot", itemId, type: "view" },
      { userId: "bot", itemId, type: "purchase", orderId: `bot-${at}` },
    ]),
  );
  await recordEvents(db, deeds);
  expect(await lists()).toEqual(before);
  expect((await idsOf("popular")).filter((id) => id.startsWith("junk"))).toEqual([]);
});

test("300 orders of a new item with an old one count at once, on another replica", async () => {
  const [old] = kitOf(5);
  const places = async () => [
    (await idsOf(`boughtTogether(itemIds: ["${old}"], first: 3)`)).includes("new"),
    (await idsOf("popular(by: RISING, first: 3)")).includes("new"),
    (await idsOf(`recommendations(recentItemIds: ["${old}"])`)).includes("new"),
  ];
  await writer.upsertItems([{ id: "new", title: "Unheard of" }]);
  expect(await places()).toEqual([false, false, false]);
  const order = (at) =>
    [old, "new"].map((itemId) => ({
      userId: `fan-${at}`,
      itemId,
      type: "purchase",
      orderId: `new-${at}`,
    }));
  await writer.recordEvents(range(300).flatMap(order));
  expect(await places()).toEqual([true, true, true]);
});
