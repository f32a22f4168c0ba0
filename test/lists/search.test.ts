import { expect, test } from "vitest";
import { makeList } from "../../src/lists/make-list.js";
import { Shop } from "../../src/shop/shop.js";
import { upsertItems } from "../../src/store/catalog/items.js";
import { temporaryDatabase } from "../support/database.js";
import { askList, listQuery, order } from "../support/lists.js";
import { startServer } from "../support/server.js";

const db = await temporaryDatabase();
const api = await startServer(db);
await api.upsertItems([
  { id: "red", title: "Red lantern", attributes: { supplier: "Acme", price: 5 } },
  { id: "white", title: "White lantern", attributes: { image: "https://shop.example/w.jpg" } },
  { id: "hook", title: "Hook", attributes: { tags: ["lanterns"], name: { de: "Haken" } } },
  { id: "shirt", title: "Shirt" },
  { id: "shirt-1", parentId: "shirt", attributes: { color: "mauve", price: 50 } },
  { id: "shirt-2", parentId: "shirt", attributes: { color: "ochre", price: 5 } },
]);
await api.recordEvents([
  ...["a", "b", "c"].flatMap((userId) => order(userId, ["red", "hook"])),
  ...[1, 2, 3].flatMap((day) => order("bea", ["white", "hook"], { occurredAt: daysAgo(day) })),
]);
const found = async (text, more, as = api) => (await askList(as, "search", { text, ...more })).ids;

function daysAgo(days) {
  return new Date(Date.now() - days * 86_400_000).toISOString();
}

test("better matches come first, and among equal ones the user's likeliest, seen ones too", async () => {
  const page = await askList(api, "search", { text: "lanterns", userId: "bea" });
  const scores = page.edges.map(({ score }) => score);
  expect(page).toMatchObject({ ids: ["white", "red", "hook"], sources: ["COUNTS"] });
  expect(scores).toEqual(scores.toSorted((a, b) => b - a));
  expect(await found("lanterns")).toEqual(["red", "white", "hook"]);
});

test("it reads text under keys, but neither numbers nor addresses", async () => {
  expect([await found("haken"), await found("50"), await found("jpg")]).toEqual([["hook"], [], []]);
});

test("a variant's words find its product, unless the filter rejects that variant", async () => {
  const where = { rule: "price < 10" };
  expect(await found("mauve shirt")).toEqual(["shirt"]);
  expect([await found("ochre", { where }), await found("mauve", { where })]).toEqual([
    ["shirt"],
    [],
  ]);
});

test("an attribute that becomes private is no longer searched, whoever asks", async () => {
  const { token } = await api.createToken({ userId: "bea" });
  const { secret } = await api.createKey(["RECOMMEND"]);
  for (const isPrivate of [false, true, false]) {
    await api.ask(
      `mutation { setAttributePrivacy(name: "supplier", private: ${isPrivate}) { __typename } }`,
    );
    for (const caller of [api.as(token), api.as(secret), api])
      expect(await found("acme", {}, caller)).toEqual(isPrivate ? [] : ["red"]);
  }
});

test("it follows every write at once, another process's too", async () => {
  await upsertItems(db, [{ id: "new", title: "Zither" }]);
  expect(await found("zither")).toEqual(["new"]);
  await api.upsertItems([{ id: "new", title: "Oboe" }]);
  expect([await found("zither"), await found("oboes")]).toEqual([[], ["new"]]);
  await api.deleteItems(["new"]);
  expect(await found("oboe")).toEqual([]);
});

test("words that match nothing give an empty list, which no pin fills", async () => {
  await api.upsertPlacement("results", { pins: [{ itemId: "red", position: 1 }] });
  for (const text of ["xyzzy", "", " ? ", "\u0000", "x".repeat(10_000)]) {
    const page = await askList(api, "search", { text, userId: "bea", placement: "results" });
    expect(page).toMatchObject({ ids: [], eligibleCount: 0, hasNextPage: false });
  }
});

test("a cursor belongs to its text, and a text or a query that is too long is refused", async () => {
  const { endCursor: after } = await askList(api, "search", { text: "lantern", first: 1 });
  expect(await api.failure(...listQuery("search", { text: "shirt", after }))).toMatch(
    /^BAD_USER_INPUT: The cursor is damaged, or comes from a request with other arguments/,
  );
  expect(await api.failure(...listQuery("search", { text: "x".repeat(10_001) }))).toMatch(
    /^BAD_USER_INPUT: The length of text is 10001, past the limit of 10000/,
  );
  const many = Array.from({ length: 201 }, (_, at) => `s${at}: search(text: "a") { requestId }`);
  expect(await api.failure(`{ ${many.join(" ")} }`)).toMatch(
    /^BAD_USER_INPUT: The number of items that the query could rank is 10050/,
  );
});

test("of a common word's matches only a few are ranked, yet the pages go through them all", async () => {
  const ids = Array.from({ length: 1_500 }, (_, at) => `mug-${at}`);
  await api.upsertItems(ids.map((id) => ({ id, title: "Mug" })));
  await api.recordEvents(order("sam", ["mug-1400"]));
  const shop = await Shop.open(db);
  const request = { kind: "search", text: "mugs", userId: "sam", first: 10 };
  const { entries, steps } = await makeList(shop, request);
  await shop.close();
  expect(shop.constraints.items.idOf(entries[0].item)).toBe("mug-1400");
  expect(steps.rankings[0].found.flatMap(({ items }) => items).length).toBeLessThan(300);

  const shown = [];
  for (let page = { hasNextPage: true }; page.hasNextPage; shown.push(...page.ids))
    page = await askList(api, "search", { text: "mugs", first: 400, after: page.endCursor });
  expect(shown.toSorted()).toEqual(ids.toSorted());
});
