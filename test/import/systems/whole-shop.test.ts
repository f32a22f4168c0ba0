// A shop's exports together, as its lists and its clients then see them.

import { expect, test } from "vitest";
import { listOf } from "../../support/orders.js";
import { startServer, trainQuickly } from "../../support/server.js";
import { openShop } from "../shop.js";
import { shopify, wooCommerce } from "./exports.js";

const files = { items: shopify.products, events: shopify.orders, users: shopify.customers };

async function shopWith(...kinds) {
  const shop = await openShop();
  const api = await startServer(shop.db);
  for (const kind of kinds) expect((await shop.load(kind, files[kind])).badRows).toEqual([]);
  return { shop, api };
}
const sorted = async (api, field) => (await listOf(api, field)).ids.sort();

test.each([
  ["items", "users", "events"],
  ["events", "users", "items"],
])("Shopify's %s, %s and %s make one user of a person, and every line counts", async (...kinds) => {
  const { shop, api } = await shopWith(...kinds);
  expect(await shop.users()).toMatchObject([
    { id: "7001", attributes: { default_address_zip: "01067", tags: ["trade", "vip"] } },
    { id: "7002" },
    { id: "7003" },
  ]);
  expect(await sorted(api, 'buyAgain(userId: "7001")')).toEqual(["clog", "kettle"]);
  expect(await sorted(api, 'buyAgain(userId: "noor@example.org")')).toEqual(["apron", "whisk"]);
  const popular = await listOf(api, "popular");
  expect(popular.scores.filter((score) => score > 0)).toHaveLength(4);
  const { user } = await api.ask('{ user(id: "7002") { events { nodes { item { id } } } } }');
  expect(user.events.nodes.map(({ item }) => item.id).sort()).toEqual(["00872", "whisk"]);
  expect(await shop.load("events", files.events)).toMatchObject({ changed: 0, forUnknownItems: 0 });
  await trainQuickly(shop.db);
  expect(await sorted(api, 'recommendations(userId: "7001")')).toEqual(["apron", "whisk"]);
});

test("a SKU that a product's sizes share blocks and excludes that product, also ahead of the catalog", async () => {
  const { shop, api } = await shopWith();
  await api.block(["GC"]);
  await shop.load("items", files.items);
  expect(await sorted(api, "popular")).toEqual(["apron", "kettle", "whisk"]);
  expect(await api.unblock(["GC"])).toMatchObject({ count: 1 });
  await api.upsertSet("most", { rule: "variant_price > 0" });
  expect(await api.matches({ constraintSets: ["most"] })).toContain("clog");
  await api.updateSet("most", { exclude: ["GC"] });
  expect(await api.matches({ constraintSets: ["most"] })).not.toContain("clog");
  // An item of that ID takes the name over.
  await api.upsertItems([{ id: "GC", title: "Gift Card", attributes: { variant_price: 1 } }]);
  expect(await api.matches({ constraintSets: ["most"], rule: "id IN ('GC', 'clog')" })).toEqual([
    "clog",
  ]);
});

test("a block on an alias holds for whatever the name comes to stand for", async () => {
  const { shop, api } = await shopWith("items");
  const others = ["apron", "kettle", "whisk"];
  await api.block(["GC"]);
  await shop.load("items", "sku,stock\nGC,5\n");
  expect(await shop.items()).toContainEqual(expect.objectContaining({ id: "clog", stock: 5 }));
  await shop.load("items", files.items.replaceAll("clog,", "sabot,"));
  expect(await sorted(api, "popular")).toEqual(others);
  await api.upsertItems([{ id: "GC", title: "Garden Clog" }]);
  expect(await sorted(api, "popular")).toEqual(others);
});

test.each(["CAPE-SM", "CAPE-L", ""])(
  "a WooCommerce variation whose SKU becomes %j stays one variant, and blocked",
  async (sku) => {
    const { shop, api } = await shopWith();
    await shop.load("items", wooCommerce.english);
    const cheap = 'popular(where: { rule: "regular_price < 80" })';
    await api.block(["CAPE-S"]);
    await shop.load("items", wooCommerce.english.replace("CAPE-S", sku));
    expect((await shop.items()).filter(({ parent }) => parent === "30")).toHaveLength(2);
    expect(await sorted(api, cheap)).toEqual([]);
    await api.unblock(["31"]);
    expect(await sorted(api, cheap)).toEqual(["30"]);
  },
);

test("a line whose SKU two products share goes by its name, and is never stored twice", async () => {
  const { shop, api } = await shopWith();
  const products = files.items.replace("Default Title,,8", "Default Title,GC,8");
  await shop.load("items", products);
  expect(await shop.load("items", files.events)).toMatchObject({ changed: 0 });
  expect(await shop.load("events", files.events)).toMatchObject({ changed: 4, forUnknownItems: 0 });
  expect(await sorted(api, 'buyAgain(userId: "mia@example.org")')).toEqual(["clog", "kettle"]);
  await shop.load("items", files.items);
  expect(await shop.load("events", files.events)).toMatchObject({ changed: 0 });
});

test("a customer who was erased by e-mail does not come back by number", async () => {
  const { shop, api } = await shopWith("events");
  await api.ask('mutation { deleteUser(id: "noor@example.org") { userErrors { message } } }');
  expect(await shop.load("users", files.users)).toMatchObject({ count: 2, erased: 1 });
});

test("nor do the orders of one who was erased under the address as the file spells it", async () => {
  const { shop, api } = await shopWith();
  await api.ask('mutation { deleteUser(id: "Mia@Example.org") { userErrors { message } } }');
  await shop.load("events", files.events);
  expect((await shop.users()).map(({ id }) => id)).toEqual(["noor@example.org"]);
});

test("an unlisted item is in no list, says so, and is hidden from a token", async () => {
  const { api } = await shopWith("items", "events");
  await api.upsertPlacement("home", { pins: [{ itemId: "sieve", position: 1 }] });
  const lists = [
    'recommendations(placement: "home")',
    'rank(itemIds: ["sieve", "LD-S", "whisk"])',
    'search(text: "sieve")',
  ];
  const all = async () => (await Promise.all(lists.map((list) => sorted(api, list)))).map(String);
  expect(await all()).toEqual(["apron,clog,kettle,whisk", "whisk", ""]);
  const why = '{ explainItem(id: "ladle") { reasons { kind } } item(id: "sieve") { listed } }';
  expect(await api.ask(why)).toEqual({
    explainItem: { reasons: [{ kind: "UNLISTED" }] },
    item: { listed: false },
  });
  const { token } = await api.createToken({ userId: "m1" });
  expect(
    await api
      .as(token)
      .ask('{ a: item(id: "sieve") { id } b: item(id: "LD-S") { id } c: item(id: "GC") { id } }'),
  ).toEqual({ a: null, b: null, c: { id: "clog" } });

  // A product leaves with its last listed variant.
  await api.upsertItems([
    { id: "sieve", listed: true },
    ...["00871", "00872"].map((id) => ({ id, listed: false })),
  ]);
  expect(await all()).toEqual(["clog,kettle,sieve,whisk", "sieve,whisk", "sieve"]);
});

test("typed attributes give a value only in its own type", async () => {
  const { api } = await shopWith();
  await api.upsertItems([
    { id: "a", attributes: { price: 4.5, tags: ["x"], brand: "B", stock: { de: 2 }, sale: true } },
  ]);
  const { item } = await api.ask(`{ item(id: "a") {
    price: numberAttribute(name: "price") tags: textsAttribute(name: "tags") brands: textsAttribute(name: "brand")
    stock: numberAttribute(name: "stock", key: "de") sale: booleanAttribute(name: "sale") shown: textAttribute(name: "price")
    prices: numbersAttribute(name: "price") wrong: numberAttribute(name: "tags") none: textAttribute(name: "stock")
  } }`);
  expect(item).toEqual({
    price: 4.5,
    tags: ["x"],
    brands: ["B"],
    stock: 2,
    sale: true,
    shown: "4.5",
    prices: [4.5],
    wrong: null,
    none: null,
  });
});
