import { getIntrospectionQuery } from "graphql";
import { expect, test } from "vitest";
import { temporaryDatabase } from "../support/database.js";
import { apiOf, socketClient, startServer } from "../support/server.js";

const db = await temporaryDatabase();
const api = await startServer(db);
const socket = apiOf(socketClient(api.url));
const times = (count, write) => Array.from({ length: count }, (_, at) => write(at)).join(" ");
const many = (count) => Array.from({ length: count }, (_, at) => `${at}`);
const list = (at, given = "first: $first") => `a${at}: recommendations(${given}) { nodes { id } }`;

test.each(
  [
    [
      "aliases and a variable",
      `query ($first: Int!) { ${times(21, list)} }`,
      { first: 500 },
      "could rank is 10500, past the limit of 10000 (ESPALIER_MAX_ITEMS_RANKED)",
    ],
    [
      "a variable's default",
      `query ($first: Int! = 500) { ${times(21, list)} }`,
      {},
      "could rank is 10500",
    ],
    [
      "nesting in a fragment",
      "{ items(first: 200) { edges { node { ...F } } } } fragment F on Item { similar(first: 51) { eligibleCount } }",
      {},
      "could rank is 10200",
    ],
    [
      "wide beams",
      `{ ${times(5, (at) => list(at, "first: 1, options: { beamWidth: 2048 }"))} }`,
      {},
      "could rank is 10240",
    ],
    [
      "many short lists",
      "{ users(first: 500) { nodes { events(first: 3) { nodes { item { similar(first: 1) { eligibleCount } } } } } } }",
      {},
      "ESPALIER_MAX_LISTS_PER_REQUEST",
    ],
    [
      "pages of pages",
      "{ items(first: 500) { nodes { variants(first: 500) { nodes { id } } } } }",
      {},
      "ESPALIER_MAX_OBJECTS_PER_REQUEST",
    ],
    [
      "depth",
      `{ item(id: 1) { ${times(14, () => "parent {")} id ${"}".repeat(16)}`,
      {},
      "depth is 16, past the limit of 15",
    ],
    [
      "a circle of fragments",
      "{ item(id: 1) { ...F } } fragment F on Item { parent { ...F } }",
      {},
      "ESPALIER_MAX_QUERY_DEPTH",
    ],
    [
      "fragments that double",
      `{ item(id: 1) { ...F0 } } ${times(12, (at) => `fragment F${at} on Item { a: parent { ...F${at + 1} } b: parent { ...F${at + 1} } }`)} fragment F12 on Item { id }`,
      {},
      "ESPALIER_MAX_QUERY_FIELDS",
    ],
    [
      "one field again and again",
      `{ item(id: 1) { ${"id ".repeat(1500)} } }`,
      {},
      'asks for "id" more than 32 times',
    ],
    ["brackets", `{ item(id: ${"[".repeat(50_000)}) { id } }`, {}, "more than 64 brackets"],
    ["a long text", `{ ${"a ".repeat(500_000)} }`, {}, "ESPALIER_MAX_QUERY_TOKENS"],
    [
      "rows",
      `mutation ($ids: [ID!]!) { ${times(2, (at) => `a${at}: deleteItems(ids: $ids) { count }`)} }`,
      { ids: many(2501) },
      "rows in all the mutations together is 5002",
    ],
    [
      "IDs",
      `query ($ids: [ID!]) { ${times(3, (at) => list(at, "where: { exclude: $ids }"))} }`,
      { ids: many(40_000) },
      "lists together is 120000",
    ],
    [
      "rules",
      `{ ${times(3, (at) => list(at, `where: { rule: "id = '${"x".repeat(7000 + at)}'" }`))} }`,
      {},
      "ESPALIER_MAX_RULE_LENGTH",
    ],
  ].map(([name, ...rest]) => [name, rest]),
)(
  "a query that is too much by %s is refused whole, over HTTP and WebSocket",
  async (_, [query, variables, message]) => {
    const response = await fetch(api.url, {
      method: "POST",
      headers: { "content-type": "application/json", authorization: "Bearer the-key-of-the-tests" },
      body: JSON.stringify({ query, variables }),
    });
    for (const { data, errors } of [await response.json(), await socket.send(query, variables)]) {
      expect(data).toBeUndefined();
      expect(errors).toMatchObject([
        { message: expect.stringContaining(message), extensions: { code: "BAD_USER_INPUT" } },
      ]);
    }
  },
);

test("what is just within the limits runs, and so do introspection and rows in the text", async () => {
  await api.ask(`query ($first: Int!) { ${times(20, list)} }`, { first: 500 });
  await api.as("").ask(getIntrospectionQuery());
  const { upsertItems } = await api.ask(
    `mutation { upsertItems(items: [${times(3000, (at) => `{ id: "${at}" }`)}]) { count } }`,
  );
  expect(upsertItems.count).toBe(3000);
});

test("a browser may send less than a key", async () => {
  const browser = api.as((await api.createToken({ userId: "bea" })).token);
  expect(await browser.failure(`{ ${times(51, (at) => list(at, "first: 1"))} }`)).toContain(
    "ESPALIER_MAX_BROWSER_LISTS_PER_REQUEST",
  );
  expect(
    await browser.failure(`query ($ids: [ID!]) { ${list(0, "recentItemIds: $ids")} }`, {
      ids: many(50_000),
    }),
  ).toContain("ESPALIER_MAX_BROWSER_BODY_BYTES");
});
