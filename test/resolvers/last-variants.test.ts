// What keeps a product's last variants out of a list keeps the product out once they have left it.

import { expect, test } from "vitest";
import { upsertItems } from "../../src/store/catalog/items.js";
import { openShop } from "../import/shop.js";
import { startServer } from "../support/server.js";

const shop = await openShop();
const api = await startServer(shop.db);
const replica = await startServer(shop.db);
await api.upsertItems([{ id: "other" }]);

async function addProduct(id, ...sizes) {
  const variants = sizes.map((size) => ({ id: `${id}-${size}`, parentId: id }));
  await api.upsertItems([{ id }, ...variants]);
  return variants.map((variant) => variant.id);
}

/** The writer, a replica that follows the log, and a server that has just started must agree. */
async function isOffered(id, where = {}) {
  const restarted = await startServer(shop.db);
  const answers = [];
  for (const server of [api, replica, restarted])
    answers.push((await server.recommend({ where, first: 100 })).ids.includes(id));
  await restarted.close();
  expect(answers).toEqual(Array(3).fill(answers[0]));
  return answers[0];
}

const move = (ids, parentId) => api.upsertItems(ids.map((id) => ({ id, parentId })));

const leavings = Object.entries({
  deleted: (ids) => api.deleteItems(ids),
  "deleted-in-turn": async (ids) => {
    for (const id of ids) await api.deleteItems([id]);
  },
  moved: (ids) => move(ids, "other"),
  freed: (ids) => move(ids, null),
  "moved-and-deleted": async (ids) => {
    await move(ids, "other");
    await api.deleteItems(ids);
  },
  "freed-as-it-is-edited": (ids, product) =>
    api.upsertItems([{ id: product, title: "Cot" }, ...ids.map((id) => ({ id, parentId: null }))]),
  "freed-in-a-shared-commit": (ids) =>
    Promise.all(ids.map((id) => upsertItems(shop.db, [{ id, parentId: null }]))),
  "deleted-with-it": async (_, product) => {
    await api.deleteItems([product]);
    await api.upsertItems([{ id: product }]);
  },
});

test.each(leavings)("blocks outlive variants that are %s", async (product, leave) => {
  const variants = await addProduct(product, "s", "l");
  await api.block(variants);
  await leave(variants, product);
  await api.upsertItems([{ id: product, attributes: { price: 5 } }]);
  expect(await isOffered(product)).toBe(false);
  await api.unblock(variants);
  expect(await isOffered(product)).toBe(true);
  await api.block(variants);
  expect(await isOffered(product)).toBe(false);
});

test("a block outlives a variant that import --replace deletes", async () => {
  const file = (row) => `Handle,Variant SKU,Title,Option1 Name,Option1 Value\n${row}\n`;
  await shop.load("items", file("pram,pram-1,Pram,Title,Default Title"));
  await api.block(["pram-1"]);
  const unnumbered = file("pram,,Pram,Title,Default Title");
  await shop.load("items", unnumbered, { replace: true, force: true });
  expect(await api.ask('{ item(id: "pram") { variants { totalCount } } }')).toEqual({
    item: { variants: { totalCount: 0 } },
  });
  expect(await isOffered("pram")).toBe(false);
});

test("the product names the block, and is on offer through a new variant", async () => {
  const told = () =>
    api.ask(`{ item(id: "cot") { block { itemId reason } }
      explainItem(id: "cot") { reasons { kind message variantIds } } }`);
  await api.block(await addProduct("cot", "s"));
  await api.deleteItems(["cot-s"]);
  const message =
    "Its last variants are blocked, and it has had none since. Unblock them, or give it a new variant.";
  expect(await told()).toEqual({
    item: { block: { itemId: "cot-s", reason: "Recall" } },
    explainItem: { reasons: [{ kind: "BLOCKED", message, variantIds: ["cot-s"] }] },
  });
  await addProduct("cot", "m");
  expect(await isOffered("cot")).toBe(true);
  expect(await told()).toEqual({ item: { block: null }, explainItem: { reasons: [] } });
});

test("a product that was on offer through one of its last variants stays on offer", async () => {
  const variants = await addProduct("bib", "s", "l");
  await api.block(["bib-s"]);
  await api.deleteItems(variants);
  expect(await isOffered("bib")).toBe(true);
});

test("a variant that came after its product's block takes the block along", async () => {
  await api.block(["sled"]);
  const [moved, deleted] = await addProduct("sled", "s", "l");
  await move([moved], null);
  await api.deleteItems([deleted]);
  await api.upsertItems([{ id: deleted }]);
  expect([await isOffered(moved), await isOffered(deleted)]).toEqual([false, false]);
  await api.unblock(["sled"]);
  expect([await isOffered(moved), await isOffered(deleted)]).toEqual([true, true]);
});

test("a set's exclude outlives the variant that it names", async () => {
  const where = { constraintSets: ["safe"] };
  await api.upsertSet("safe", { rule: "TRUE", exclude: await addProduct("toy", "s") });
  expect(await isOffered("toy", where)).toBe(false);
  await api.deleteItems(["toy-s"]);
  expect(await isOffered("toy", where)).toBe(false);
  const { explainItem } = await api.ask(
    '{ explainItem(id: "toy", where: { constraintSets: ["safe"] }) { reasons { message variantIds } } }',
  );
  expect(explainItem.reasons).toEqual([
    { message: 'It is excluded from the set "safe".', variantIds: ["toy-s"] },
  ]);
  await api.updateSet("safe", { reset: ["toy-s"] });
  expect(await isOffered("toy", where)).toBe(true);
  await api.updateSet("safe", { exclude: ["toy-s"] });
  expect(await isOffered("toy", where)).toBe(false);
});

test("the exclude of a request, a placement or a token outlives the variant that it names", async () => {
  const exclude = await addProduct("kite", "s");
  await api.upsertPlacement("home", { where: { exclude } });
  const holder = api.as((await api.createToken({ userId: "bea", where: { exclude } })).token);
  await api.deleteItems(exclude);
  expect([await isOffered("kite"), await isOffered("kite", { exclude })]).toEqual([true, false]);
  expect((await api.recommend({ placement: "home", first: 100 })).ids).not.toContain("kite");
  expect(await api.matches({ exclude })).not.toContain("kite");
  expect(await holder.ask('{ item(id: "kite") { id } }')).toEqual({ item: null });
});
