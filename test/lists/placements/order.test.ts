// A placement that orders by an attribute.

import { expect, test } from "vitest";
import { temporaryDatabase } from "../../support/database.js";
import { startServer } from "../../support/server.js";

const api = await startServer(await temporaryDatabase());
const item = (id, attributes, more) => ({ id, attributes, ...more });
await api.upsertItems([
  item("a", { price: 30, brand: "x", released: "2024-03-01", margin: 1, local: { de: 2 } }),
  item("b", { price: 10, brand: "x", released: "2024-03-01T01:00:00+02:00", margin: 3 }),
  item("c", { price: 20, brand: "y", released: "2025-01-01", margin: 2, local: { de: 1 } }),
  item("d", { brand: "y" }),
  item("e", { brand: "z" }),
  item("e-small", { price: 5, size: "S" }, { parentId: "e" }),
  item("e-large", { price: 25, size: "L" }, { parentId: "e" }),
]);
await api.upsertSet("dear", { rule: "price >= 30" });

const cheapest = { orderBy: { attribute: "price" } };
let made = 0;
async function place(input) {
  const id = `p${made++}`;
  expect((await api.upsertPlacement(id, input)).userErrors).toEqual([]);
  return id;
}
const list = async (placement, more) => (await api.recommend({ placement, ...more })).ids.join("");
const refusal = async (input, by = api) =>
  (await by.upsertPlacement("refused", input)).userErrors.map(({ message }) => message).join();

test("items come in the order of numbers, times, texts or a key, and those with no value last", async () => {
  const { edges } = await api.recommend({ placement: await place(cheapest) });
  expect(edges.map(({ node, source }) => `${node.id} ${source}`)).toEqual([
    ...[..."ebca"].map((id) => `${id} ORDERED`),
    "d POPULAR",
  ]);
  const by = async (orderBy) => list(await place({ orderBy }));
  expect(await by({ attribute: "price", direction: "DESC" })).toBe("aecbd");
  expect(await by({ attribute: "released", direction: "DESC" })).toBe("cabde");
  expect(await by({ attribute: "brand", direction: "DESC" })).toBe("ecdab");
  expect(await by({ attribute: "local", key: "de" })).toBe("cabde");
});

test("only the variants that pass the filter give a product its place", async () => {
  expect(await list(await place(cheapest), { where: { rule: "price > 5" } })).toBe("bcea");
});

test("pins, quotas, caps, arms and other kinds of list go with it", async () => {
  expect(await list(await place({ ...cheapest, pins: [{ itemId: "d", position: 2 }] }))).toBe(
    "edbca",
  );
  const quotas = [{ constraintSet: "dear", count: 1, every: 2 }];
  expect(await list(await place({ ...cheapest, quotas }), { first: 2 })).toBe("ea");
  const caps = [{ attribute: "brand", most: 1 }];
  expect(await list(await place({ orderBy: { attribute: "brand" }, caps }), { first: 3 })).toBe(
    "ace",
  );
  const arms = [{ name: "dear", weight: 1, orderBy: { attribute: "price", direction: "DESC" } }];
  const placement = await place({ ...cheapest, arms });
  expect(await list(placement, { recentItemIds: ["c"] })).toBe("aebd");
  const { rank } = await api.ask(
    `{ rank(itemIds: ["b", "a", "c"], placement: "${placement}") { nodes { id } } }`,
  );
  expect(rank.nodes.map(({ id }) => id)).toEqual(["a", "c", "b"]);
});

test("pages repeat nothing, and obey the writes between them", async () => {
  const placement = await place({ orderBy: { attribute: "createdAt", direction: "DESC" } });
  await api.upsertItems([item("f", {})]);
  const { ids, endCursor: after } = await api.recommend({ placement, first: 2 });
  expect(ids).toEqual(["f", "a"]);
  await api.upsertItems([item("g", {})]);
  await api.block(["b"]);
  expect(await list(placement, { after })).toBe("gcde");
  await api.unblock(["b"]);
  await api.deleteItems(["f", "g"]);
});

test("it is exported and applied with the configuration", async () => {
  const placement = await place({ orderBy: { attribute: "price", direction: "DESC" } });
  const { config } = await api.ask("{ config }");
  await api.upsertPlacement(placement, { orderBy: null });
  expect(await list(placement)).toBe("abcde");
  expect((await api.mutate("applyConfig", { config: ["JSON!", config] })).userErrors).toEqual([]);
  expect(await list(placement)).toBe("aecbd");
});

test("an order that no item has a value for is refused", async () => {
  expect(await refusal({ orderBy: { attribute: "prcie" } })).toBe(
    'No item has had an attribute "prcie". Did you mean "price"?',
  );
  expect(await refusal({ orderBy: { attribute: "local" } })).toBe(
    '"local" has a value for each of its keys. Give one as key, such as "de".',
  );
  expect(await refusal({ orderBy: { attribute: "price", key: "de" } })).toBe(
    'No item has the key "de" in "price".',
  );
});

test("a key without READ can neither add, turn nor read an order by a private attribute", async () => {
  const { config } = await api.ask("{ config }");
  await api.mutate("applyConfig", {
    config: ["JSON!", { ...config, privateAttributes: ["margin"] }],
  });
  const orderBy = { attribute: "margin", direction: "DESC" };
  const placement = await place({ orderBy });
  const editor = api.as((await api.createKey(["WRITE_CONSTRAINTS", "RECOMMEND"])).secret);
  expect(await refusal({ orderBy }, editor)).toBe('No item has had an attribute "margin".');
  expect(await refusal({ orderBy, allowUnknownAttributes: true }, editor)).toMatch(/READ/);
  const turned = await editor.upsertPlacement(placement, { orderBy: { attribute: "margin" } });
  expect(turned.userErrors).toHaveLength(1);
  const { upsertPlacement } = await editor.ask(`mutation {
    upsertPlacement(id: "${placement}", input: { description: "Kept" }) { placement { orderBy { attribute } } } }`);
  expect(upsertPlacement.placement).toEqual({ orderBy: null });
  const { ids, edges } = await editor.recommend({ placement, first: 3 });
  expect([ids.join(""), edges.map(({ score }) => score)]).toEqual(["bca", [0, 0, 0]]);
});
