import { expect, test } from "vitest";
import { serveList } from "../../src/lists/serve.js";
import { Shop } from "../../src/shop/shop.js";
import { blockItems } from "../../src/store/catalog/blocks.js";
import { readCatalog } from "../../src/store/catalog/changes.js";
import { deleteSet, upsertSet } from "../../src/store/catalog/constraint-sets.js";
import { deleteItems, upsertItems } from "../../src/store/catalog/items.js";
import { trimChangeLog } from "../../src/store/database/change-log.js";
import { expireEvents } from "../../src/store/events/expiry.js";
import { recordEvents } from "../../src/store/events/record.js";
import { temporaryDatabase } from "../support/database.js";

const opened = await temporaryDatabase();
const db = { ...opened, limits: { ...opened.limits, changeLogLength: 2 } };
const item = (id, stock, parentId) => ({ id, parentId, attributes: { stock } });
const listed = async (shop, where) =>
  (await serveList(shop, { first: 10, where })).items.map(({ id }) => id).sort();

test("a replica that has fallen behind the trimmed log reloads, and misses nothing", async () => {
  await upsertItems(
    db,
    [..."abcde"].map((id) => item(id, 1)),
  );
  await upsertSet(db, "gone", { include: ["a", "b", "c", "d"], enforced: true });
  await upsertSet(db, "picks", { include: ["a", "b"] });
  const replica = await Shop.open(db);
  expect(await listed(replica, { rule: "stock > 0" })).toEqual([..."abcd"]);

  await upsertItems(db, [item("a", 0), item("f", 1), item("g", 0, "d")]);
  await deleteItems(db, ["b"]);
  await blockItems(db, ["c"], "Recall");
  await deleteSet(db, "gone");
  await upsertSet(db, "picks", { include: ["e"] });
  await trimChangeLog(db);
  expect(await db.prisma.change.count()).toBe(2);

  expect(await listed(replica, { rule: "stock > 0" })).toEqual([..."ef"]);
  expect(await listed(replica, { constraintSets: ["picks"] })).toEqual(["e"]);
  expect(replica.follower.stats.reloads).toBe(1);
});

test("a write during a full read comes again at its end", async () => {
  await upsertItems(
    db,
    Array.from({ length: 2_500 }, (_, at) => item(`many-${at}`, 1)),
  );
  let writing = null;
  const { items } = await readCatalog(db, () => {
    writing ??= upsertItems(db, [item("a", 7)]);
  });
  await writing;
  expect(items).toMatchObject([{ id: "a", attributes: { stock: 7 } }]);
});

test("events expire by their own time, and stop counting as popularity", async () => {
  const event = (itemId, day, user = 0) => ({
    userId: `u${user}`,
    itemId,
    type: "view",
    occurredAt: new Date(Date.UTC(2020, 0, day)),
  });
  await recordEvents(db, [
    ...Array.from({ length: 2_500 }, (_, user) => event("e", 1, user)),
    event("f", 3),
    event("e", 1),
  ]);
  const replica = await Shop.open(db);
  const top = async () => (await serveList(replica, { first: 1 })).items[0].id;
  expect(await top()).toBe("e");
  for await (const _ of expireEvents(db, new Date(Date.UTC(2020, 0, 2))));
  expect([await db.prisma.event.count(), await top()]).toEqual([1, "f"]);
});

test("a database that has gone back in time is not served from, even once its numbers fit again", async () => {
  const replica = await Shop.open(db);
  await db.pool.query('UPDATE "Store" SET "catalogVersion" = "catalogVersion" - 1');
  await expect(listed(replica)).rejects.toThrow("has gone back to an earlier state");
  await db.pool.query('UPDATE "Store" SET "catalogVersion" = "catalogVersion" + 1');
  await expect(listed(replica)).rejects.toThrow("has gone back to an earlier state");
});

test("a replica that is behind by very many changes reads them in pages", async () => {
  const replica = await Shop.open(db);
  await upsertSet(db, "picks", { include: ["a", "f"] });
  await upsertItems(db, [item("a", 99), item("late", 99)]);
  // As if the write had touched its items over and over.
  await db.prisma.$executeRaw`
    UPDATE "Change" SET "itemNumbers" = ARRAY(SELECT unnest("itemNumbers") FROM generate_series(1, 30000))
    WHERE version = (SELECT "catalogVersion" FROM "Store")`;
  expect(await listed(replica, { rule: "stock = 99" })).toEqual(["a", "late"]);
  expect(await listed(replica, { constraintSets: ["picks"] })).toEqual(["a", "f"]);
  expect(replica.follower.stats.reloads).toBe(1);
});
