// Caps on values that variants hold, and on values under keys.

import { expect, test } from "vitest";
import { temporaryDatabase } from "../../support/database.js";
import { startServer } from "../../support/server.js";

const api = await startServer(await temporaryDatabase());
const product = (id, attributes, ...variants) => [
  { id, title: id, attributes },
  ...variants.map((own, at) => ({ id: `${id}${at}`, parentId: id, title: "M", attributes: own })),
];
// With no events and no model, a list is in the order of the items.
await api.upsertItems([
  ...product("a", { seller: { de: "x" } }, { color: "red" }),
  ...product("b", { seller: { fr: "y" } }, { color: "red", seller: { de: "x" } }),
  ...product("c", { color: "red" }, { color: "blue", seller: { fr: "x" } }),
  ...product("d", { color: "blue", seller: { fr: "x" } }, {}),
  ...product("e", {}, { color: "red", sold_out: true }, { color: "green" }),
  ...product("f", { color: "green" }),
  ...product("g", {}),
]);

async function listOf(attribute, request) {
  const { userErrors } = await api.upsertPlacement("home", { caps: [{ attribute, most: 1 }] });
  expect(userErrors).toEqual([]);
  return (await api.recommend({ placement: "home", first: 4, ...request })).ids.join("");
}

test("a cap counts the values of a product's variants, which fall back on the product's", async () => {
  expect(await listOf("color")).toBe("acfg");
});

test("a variant that the request cannot offer does not count", async () => {
  expect(await listOf("color", { where: { rule: "NOT sold_out" } })).toBe("aceg");
  await api.block(["e0"]);
  expect(await listOf("color")).toBe("aceg");
  await api.unblock(["e0"]);
});

test("a cap on an attribute with keys counts each key's values apart", async () => {
  expect(await listOf("seller")).toBe("acef");
});

test("a cap on the title reads the title that the list shows", async () => {
  expect(await listOf("title")).toBe("abcd");
});
