// What the console asks for: previews of sets, traces of the search, and searches by ID.

import { expect, test } from "vitest";
import { contentOf } from "../../src/store/catalog/attributes.js";
import { temporaryDatabase } from "../support/database.js";
import { startServer } from "../support/server.js";
import { stockAndTrain } from "../support/shop.js";

const db = await temporaryDatabase();
const { ids, userIds } = await stockAndTrain(db, { items: 400 });
const api = await startServer(db);
const idsIn = ({ nodes }) => nodes.map(({ id }) => id);

const previewQuery = `query ($id: ID!, $input: ConstraintSetInput!) {
  preview: previewConstraintSet(id: $id, input: $input) {
    emptiedSets leavesNothing
    items(first: 500) { nodes { id } } entering(first: 500) { nodes { id } } leaving(first: 500) { nodes { id } }
  }
}`;
const preview = async (id, input) => (await api.ask(previewQuery, { id, input })).preview;

test("a preview changes nothing, and shows what saving then does", async () => {
  await api.upsertItems([{ id: "small", parentId: ids[0], attributes: { price: 1 } }]);
  let before = [];
  for (const input of [
    { rule: "price < 20", include: [ids[1]] },
    { rule: "price BETWEEN 15 AND 40" },
    { exclude: ids.slice(0, 100) },
    { rule: null, exclude: null },
  ]) {
    const { items, entering, leaving } = await preview("cheap", input);
    if (before.length > 0) expect(await api.matches({ constraintSets: ["cheap"] })).toEqual(before);
    await api.upsertSet("cheap", input);
    const after = await api.matches({ constraintSets: ["cheap"] });
    expect([items, entering, leaving].map(idsIn)).toEqual([
      after,
      after.filter((id) => !before.includes(id)),
      before.filter((id) => !after.includes(id)),
    ]);
    before = after;
  }
  expect(before).toEqual([ids[1]]);
});

test("a preview names the sets that it would empty, and refuses a circle", async () => {
  await api.upsertSet("base", { rule: "TRUE" });
  await api.upsertSet("dear", { rule: "SET('base') AND price > 100" });
  await api.upsertSet("dearest", { rule: "SET('dear') AND price > 200", enforced: true });
  expect(await preview("base", { rule: "price < 50" })).toMatchObject({
    emptiedSets: ["dear", "dearest"],
    leavesNothing: true,
  });
  expect(await preview("base", { rule: "price > 50" })).toMatchObject({
    emptiedSets: [],
    leavesNothing: false,
  });
  expect(await preview("new", { rule: "price < 50", enforced: true })).toMatchObject({
    leavesNothing: true,
  });
  expect(await api.failure(previewQuery, { id: "base", input: { rule: "SET('dearest')" } })).toBe(
    'BAD_USER_INPUT: The set "base" cannot use "dearest", which leads back to it.',
  );
  await api.deleteSet("dearest");
});

test.each(["TRUE", "price < 30", "category = 'Music'"])(
  "the trace ends in the items and scores that the search finds, inside %s",
  async (rule) => {
    const eligible = await api.matches({ rule });
    let cutCount = 0;
    for (const userId of userIds.slice(0, 8)) {
      const {
        recommendations: { edges, trace },
      } = await api.ask(
        `query ($userId: ID, $rule: String) {
        recommendations(userId: $userId, where: { rule: $rule }, first: 5, options: { strategy: BEAM, beamWidth: 5, rescore: false }) {
          edges { score node { semanticId } }
          trace(first: 500) { keptCount cutCount branches { codes score eligibleCount example { id semanticId } } }
        }
      }`,
        { userId, rule },
      );
      const kept = trace.at(-1).branches.filter(({ eligibleCount }) => eligibleCount > 0);
      const found = kept.flatMap(({ codes, score, eligibleCount }) =>
        Array(eligibleCount).fill({ score: expect.closeTo(score, 3), node: { semanticId: codes } }),
      );
      expect(edges).toEqual(found.slice(0, 5));
      for (const level of trace) {
        expect(level.branches).toHaveLength(level.keptCount + level.cutCount);
        for (const { codes, example, eligibleCount } of level.branches) {
          expect(example.semanticId.slice(0, codes.length)).toEqual(codes);
          if (eligibleCount > 0) expect(eligible).toContain(example.id);
        }
        cutCount += level.cutCount;
      }
    }
    if (rule !== "TRUE") expect(cutCount).toBeGreaterThan(0);
  },
);

test("a search by ID takes its text as text", async () => {
  for (const id of ["50%_Off", "50-off", "a\\b"]) await api.upsertSet(id, {});
  await api.upsertUsers([{ id: "x_1" }, { id: "xy1" }]);
  const find = async (list, search) => {
    const { page } = await api.ask(
      `query ($search: String) { page: ${list}(search: $search) { totalCount nodes { id } } }`,
      { search },
    );
    expect(page.totalCount).toBe(page.nodes.length);
    return idsIn(page);
  };
  expect(await find("constraintSets", "%_off")).toEqual(["50%_Off"]);
  expect(await find("constraintSets", "\\")).toEqual(["a\\b"]);
  expect(await find("users", "x_")).toEqual(["x_1"]);
  expect(await api.ask('{ attributes(search: "STOCK") { nodes { name } } }')).toEqual({
    attributes: { nodes: [{ name: "in_stock" }] },
  });
});

test("addresses are no part of an item's words", () => {
  const attributes = {
    image: "https://shop.example/a.jpg",
    icon: "data:image/png;base64,AAAA",
    topic: "Data: an introduction",
  };
  expect(contentOf({ title: null, description: null, attributes }).attributes).toEqual({
    topic: ["Data: an introduction"],
  });
});
