// Search, and the two kinds of model that have no codes or vectors, through a real server.

import { expect, test } from "vitest";
import { trainModel } from "../../src/training/train-model.js";
import { temporaryDatabase } from "../support/database.js";
import { startServer } from "../support/server.js";
import { stockAndTrain } from "../support/shop.js";

const db = await temporaryDatabase();
const { userIds, model: generative } = await stockAndTrain(db, { items: 80, users: 60 });
const api = await startServer(db);
const [userId] = userIds;
const train = (kind, settings) =>
  trainModel(db, { kind, settings: { epochs: 2, ...settings }, activate: false });

const interests =
  "query ($userId: ID!, $model: ID) { user(id: $userId) { interests(first: 5, model: $model) { query score } } }";
const searching = `query ($search: String, $rule: String, $first: Int! = 50, $after: String) {
  items(search: $search, where: { rule: $rule }, first: $first, after: $after) {
    totalCount nodes { id } pageInfo { endCursor hasNextPage } } }`;
const search = async (variables) => (await api.ask(searching, variables)).items;
const found = async (variables) => (await search(variables)).nodes.map(({ id }) => id);

test("a search gives the best match first, inside the filter, page by page, and follows every write", async () => {
  expect(await found({ search: "zither" })).toEqual([]);
  await api.upsertItems([
    { id: "z1", title: "Zither case with a strap", attributes: { price: 5 } },
    { id: "z2", title: "Zíther", attributes: { price: 900 } },
    { id: "z3", title: "ZITHER", attributes: { price: 5 } },
    { id: "z3-small", parentId: "z3", title: "Zither" },
  ]);
  expect(await found({ search: "zither" })).toEqual(["z2", "z3", "z1"]);
  expect(await found({ search: "zither", rule: "price < 10" })).toEqual(["z3", "z1"]);
  const { totalCount, pageInfo } = await search({ search: "zither", first: 1 });
  expect([totalCount, await found({ search: "zither", after: pageInfo.endCursor })]).toEqual([
    3,
    ["z3", "z1"],
  ]);
  await api.upsertItems([{ id: "z2", title: "Oboe" }]);
  await api.deleteItems(["z3"]);
  expect([await found({ search: "zither" }), await found({ search: "oboe" })]).toEqual([
    ["z1"],
    ["z2"],
  ]);
  expect(await found({ search: " " })).toEqual(await found({}));
  expect(await api.failure(searching, { search: "x".repeat(10_001) })).toMatch(
    /^BAD_USER_INPUT: The length of search is 10001/,
  );
  await api.deleteItems(["z1", "z2"]);
});

test("GPT4Rec shows a user's interests, the query behind each edge, and where a page runs out of matches", async () => {
  expect((await api.ask(interests, { userId })).user.interests).toBeNull();
  const { id: model } = await train("gpt4rec", { width: 16 });
  const written = (await api.ask(interests, { userId })).user.interests;
  const scores = written.map(({ score }) => score);
  expect([scores.length, scores]).toEqual([5, scores.toSorted((a, b) => b - a)]);
  expect(await api.failure(interests, { userId, model: generative.id })).toMatch(
    /^BAD_USER_INPUT: .* writes no queries/,
  );

  await api.upsertItems([
    { id: "unmatched", title: "Zither", attributes: { fresh: true } },
    { id: "matched", title: written[0].query, attributes: { fresh: true } },
  ]);
  const { recommendations } = await api.ask(
    `query ($userId: ID, $model: ID) { recommendations(userId: $userId, where: { rule: "fresh" }, options: { model: $model }) {
      model { kind } edges { source query node { id } } } }`,
    { userId, model },
  );
  expect(recommendations).toEqual({
    model: { kind: "GPT4REC" },
    edges: [
      { source: "MODEL", query: written[0].query, node: { id: "matched" } },
      { source: "POPULAR", query: null, node: { id: "unmatched" } },
    ],
  });
  await api.deleteItems(["matched", "unmatched"]);
});

test.each([
  ["diffrec", { hidden: 8, steps: 2 }],
  ["gpt4rec", { width: 16 }],
])(
  "%s pages through exactly the eligible items, and obeys the writes in between",
  async (kind, settings) => {
    const options = { model: (await train(kind, settings)).id, includeSeen: true };
    const request = { userId, options, where: { rule: "price < 60" }, first: 7 };
    let page = await api.recommend(request);
    const shown = [...page.ids];
    const blocked = (await api.matches(request.where)).find((id) => !shown.includes(id));
    await api.block([blocked]);
    await api.upsertItems([{ id: `new-${kind}`, attributes: { price: 1 } }]);
    while (page.hasNextPage) {
      expect(page.ids).toHaveLength(7);
      page = await api.recommend({ ...request, after: page.endCursor });
      shown.push(...page.ids);
    }
    expect(shown.sort()).toEqual(
      (await api.matches(request.where)).filter((id) => id !== blocked).sort(),
    );
    await api.unblock([blocked]);
  },
);
