// What each kind of list answers in a small shop with no model: its reasons, bad input, and every way to it.

import { expect, test } from "vitest";
import { temporaryDatabase } from "../support/database.js";
import { askList, order } from "../support/lists.js";
import { adminKey, apiOf, clients, startServer } from "../support/server.js";

const api = await startServer(await temporaryDatabase());
const ids = ["pot", "cup", "bread", "fad", "vase", "rug", "lamp"];
await api.upsertItems(ids.map((id) => ({ id, title: `Blue ${id}` })));
const daysAgo = (days) => ({ occurredAt: new Date(Date.now() - days * 86_400_000).toISOString() });
const times = (count, make) => Array.from({ length: count }, (_, at) => make(at)).flat();
await api.recordEvents([
  ...times(60, (at) => order(`baker-${at}`, ["bread"], daysAgo(at % 20))),
  ...times(3, (at) => order(`host-${at}`, ["pot", "cup"], daysAgo(9))),
  ...times(2, (at) => order("loner", ["pot", "lamp"], daysAgo(9 + at))),
  ...times(12, (at) => order(`fan-${at}`, ["fad"])),
  ...order("bea", ["vase"], daysAgo(5)),
  { userId: "bea", itemId: "rug" },
  { userId: "looker", itemId: "rug" },
]);
const reasonsOf = async (field, args, as = api) => (await askList(as, field, args)).reasons;

test("each edge gives a reason that is true, or none", async () => {
  expect(await reasonsOf("boughtTogether", { itemIds: ["pot", "lamp"], userId: "bea" })).toEqual({
    cup: "BOUGHT_WITH pot",
    vase: "BOUGHT_BEFORE",
    rug: "VIEWED_BEFORE",
    fad: "RISING",
    bread: "POPULAR",
  });
  // Only one person has bought it with a pot.
  expect((await reasonsOf("boughtTogether", { itemIds: ["pot"] })).lamp).toBeNull();
  expect(await reasonsOf("popular", { by: "RISING", first: 1 })).toEqual({ fad: "RISING" });
});

test("one item's companions are the same for a regular, less what they dislike", async () => {
  const companions = async (itemIds, userId) => {
    const as = userId ? api.as((await api.createToken({ userId })).token) : api;
    return (await askList(as, "boughtTogether", { itemIds })).ids;
  };
  const usual = await companions(["cup"]);
  expect(usual[0]).toBe("pot");
  for (const itemIds of [["cup"], ["cup", "cup", "unknown"]])
    expect(await companions(itemIds, "loner")).toEqual(usual);
  await api.recordEvents([{ userId: "critic", itemId: "pot", type: "dislike" }]);
  expect(await companions(["cup"], "critic")).toEqual(usual.slice(1));
});

test("a reason names neither an item outside a token's filter nor a blocked one", async () => {
  const cart = { itemIds: ["pot"] };
  const { token } = await api.createToken({ userId: "new", where: { exclude: ["pot"] } });
  expect((await reasonsOf("boughtTogether", cart, api.as(token))).cup).toBeNull();
  await api.block(["pot"]);
  expect((await reasonsOf("boughtTogether", cart)).cup).toBeNull();
  await api.unblock(["pot"]);
  expect((await reasonsOf("boughtTogether", cart)).cup).toBe("BOUGHT_WITH pot");
});

test("a pin has no reason, and a return takes one away", async () => {
  await api.upsertPlacement("pinned", { pins: [{ itemId: "bread", position: 1 }] });
  expect(await reasonsOf("popular", { placement: "pinned", first: 1 })).toEqual({ bread: null });
  const [line] = order("ray", ["vase"]);
  const asked = { userId: "ray", itemIds: ["vase"] };
  await api.recordEvents([line]);
  expect(await reasonsOf("rank", asked)).toEqual({ vase: "BOUGHT_BEFORE" });
  await api.recordEvents([{ ...line, type: "return" }]);
  expect(await reasonsOf("rank", asked)).toEqual({ vase: null });
  expect((await askList(api, "buyAgain", { userId: "ray" })).ids).toEqual([]);
});

test("nothing is rising in a shop whose few days are all alike", async () => {
  const young = await startServer(await temporaryDatabase());
  await young.upsertItems([{ id: "bread" }]);
  for (const day of [0, 1, 2]) {
    await young.recordEvents(times(50, (at) => order(`${day}-${at}`, ["bread"], daysAgo(day))));
    expect(await reasonsOf("popular", { by: "RISING" }, young)).toEqual({ bread: "POPULAR" });
  }
});

test.each([[[]], [["unknown"]]])(
  "the cart %j gives what is popular, or the user's own list",
  async (itemIds) => {
    const page = await askList(api, "boughtTogether", { itemIds });
    expect([page.ids.length, page.ids[0], page.sources]).toEqual([
      ids.length,
      "bread",
      ["POPULAR"],
    ]);
    const own = await askList(api, "boughtTogether", { itemIds, userId: "loner" });
    expect(own.edges[0]).toMatchObject({ source: "COUNTS", reason: { kind: "BOUGHT_BEFORE" } });
    for (const { reasons } of [page, own])
      expect(Object.values(reasons).join()).not.toContain("unknown");
    expect((await askList(api, "rank", { itemIds, userId: "bea" })).ids).toEqual([]);
  },
);

test.each(["looker", "unknown", undefined])("buyAgain is empty for the user %s", async (userId) => {
  expect(await askList(api, "buyAgain", { userId })).toMatchObject({
    ids: [],
    eligibleCount: 0,
    hasNextPage: false,
  });
});

const fields = [
  'buyAgain(userId: "bea"',
  'boughtTogether(itemIds: ["pot"]',
  "popular(by: RISING",
  'rank(itemIds: ["fad", "bread", "cup"]',
  'search(text: "blue bread"',
];
const aliased = (more, selection) =>
  `{ ${fields.map((field, at) => `l${at}: ${field}, ${more}) { ${selection} }`).join(" ")} }`;

test("lists of all kinds share no item within a distinctGroup", async () => {
  const lists = await api.ask(aliased('first: 1, distinctGroup: "page"', "nodes { id }"));
  expect(Object.values(lists).map(({ nodes }) => nodes.map(({ id }) => id).join())).toEqual([
    "vase",
    "cup",
    "fad",
    "bread",
    "",
  ]);
});

test("the subgraph gives the same lists", async () => {
  const subgraph = apiOf(
    clients["graphql-request"](api.url.replace("graphql", "subgraph"), adminKey),
  );
  const query = aliased("first: 5", "edges { source node { id } reason { kind item { id } } }");
  const lists = await subgraph.ask(query);
  expect(lists).toEqual(await api.ask(query));
  expect(lists.l1.edges[0]).toEqual({
    source: "COUNTS",
    node: { id: "cup" },
    reason: { kind: "BOUGHT_WITH", item: { id: "pot" } },
  });
});

test.each(fields)("a token may ask %s) only for its own user, and only so often", async (field) => {
  const browser = api.as((await api.createToken({ userId: "bea" })).token);
  const other = `${field.replace('userId: "bea"', "first: 1")}, userId: "loner"`;
  expect(await browser.failure(`{ ${other}) { requestId } }`)).toBe(
    "FORBIDDEN: The token is for another user.",
  );
  const many = times(51, (at) => `l${at}: ${field}) { requestId }`);
  expect(await browser.failure(`{ ${many.join(" ")} }`)).toMatch(
    /^BAD_USER_INPUT: The number of lists that the query could make is 51/,
  );
});

test.each([
  ['id: "cup", list: BOUGHT_TOGETHER, itemIds: ["pot"]', "SHOWN", /rank 1\. It came from orders/],
  ['id: "pot", list: BOUGHT_TOGETHER, itemIds: ["pot"]', "MASKED", /in the cart/],
  ['id: "rug", list: BUY_AGAIN, userId: "bea"', "FILTERED", /has not bought it/],
  ['id: "bread", list: POPULAR, by: RISING, first: 1', "RANKED_TOO_LOW", /below the first 1/],
  ['id: "rug", list: RANK, itemIds: ["pot"]', "FILTERED", /not among itemIds/],
  ['id: "rug", list: SEARCH, text: "pots"', "FILTERED", /does not match the text/],
  ['id: "pot", list: SEARCH, text: "pots"', "SHOWN", /rank 1/],
])("explainItem(%s) is %s", async (args, outcome, message) => {
  const { explainItem } = await api.ask(`{ explainItem(${args}) { outcome message } }`);
  expect(explainItem).toEqual({ outcome, message: expect.stringMatching(message) });
});

test.each([
  ["list: SEARCH", "The list SEARCH needs text."],
  ['text: "pot"', "The list RECOMMENDATIONS takes no text. Leave it out, or name another list."],
])("explainItem refuses %s alone", async (args, message) => {
  expect(await api.failure(`{ explainItem(id: "pot", ${args}) { eligible } }`)).toBe(
    `BAD_USER_INPUT: ${message}`,
  );
});
