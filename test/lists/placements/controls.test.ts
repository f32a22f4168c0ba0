// Arms that serve a plain rule or nothing, and lists under changes that are not saved.

import { expect, test } from "vitest";
import { temporaryDatabase } from "../../support/database.js";
import { startServer } from "../../support/server.js";

const api = await startServer(await temporaryDatabase());
await api.upsertItems(
  [..."abcdef"].map((id, at) => ({ id, title: `Mug ${id}`, attributes: { price: 10 + at } })),
);
// The best sellers are e, d, c and b, and ann has bought b and, long before, c.
await api.recordEvents([
  ...Object.entries({ e: 6, d: 4, c: 2 }).flatMap(([itemId, buyers]) =>
    Array.from({ length: buyers }, (_, at) => ({
      userId: `${itemId}${at}`,
      itemId,
      type: "purchase",
    })),
  ),
  {
    userId: "ann",
    itemId: "c",
    type: "purchase",
    occurredAt: new Date(Date.now() - 30 * 86_400_000),
  },
  { userId: "ann", itemId: "b", type: "purchase" },
]);
await api.block(["f"]);
await api.upsertSet("cheap", { rule: "price < 12" });

const lists = {
  recommendations: "",
  boughtTogether: 'itemIds: ["d"]',
  buyAgain: "",
  popular: "by: RISING",
  rank: 'itemIds: ["c", "f", "a", "e"]',
  search: 'text: "mug"',
};
async function everyList(more, variables, declared = "") {
  const page = "{ nodes { id } }";
  const fields = Object.entries(lists).map(
    ([name, own]) => `${name}(${own} userId: "ann" ${more}) ${page}`,
  );
  const { item, ...pages } = await api.ask(
    `query ${declared} { ${fields.join(" ")} item(id: "d") { similar(${more}) ${page} } }`,
    variables,
  );
  return Object.values({ ...pages, ...item }).map(({ nodes }) =>
    nodes.map(({ id }) => id).join(""),
  );
}
const drafted = (draft, more = "") =>
  everyList(`draft: $draft ${more}`, { draft }, "($draft: DraftInput)");

test.each([
  ["BEST_SELLERS", ["eda", "ecba", "cb", "edcba", "eca", "edcba", "ecba"]],
  ["OWN_PURCHASES", ["bceda", "bcea", "bc", "bceda", "cea", "bceda", "ecba"]],
  ["NOTHING", ["", "", "", "", "cae", "edcba", ""]],
])("an arm can serve %s, in every kind of list", async (serves, expected) => {
  await api.upsertPlacement("plain", { arms: [{ name: "control", weight: 1, serves }] });
  expect(await everyList('placement: "plain"')).toEqual(expected);
});

test("a search obeys a placement's order too", async () => {
  await api.upsertPlacement("dear", { orderBy: { attribute: "price", direction: "DESC" } });
  expect((await everyList('placement: "dear"'))[5]).toBe("edcba");
  await api.upsertPlacement("dear", { orderBy: { attribute: "price" } });
  expect((await everyList('placement: "dear"'))[5]).toBe("abcde");
});

test("a held-out user's page says so and has no pin, and a visitor with no ID is not held out", async () => {
  const arms = [
    { name: "none", weight: 1e6, serves: "NOTHING" },
    { name: "all", weight: 1e-6 },
  ];
  await api.upsertPlacement("held", { pins: [{ itemId: "a", position: 1 }], arms });
  expect(await api.recommend({ userId: "ann", placement: "held" })).toMatchObject({
    ids: [],
    heldOut: true,
    arm: "none",
    hasNextPage: false,
  });
  expect(await api.recommend({ placement: "held", first: 2 })).toMatchObject({
    ids: ["a", "e"],
    heldOut: false,
  });
  const { explainItem } = await api.ask(
    '{ explainItem(id: "a", userId: "ann", placement: "held") { message } }',
  );
  expect(explainItem.message).toBe("The placement shows this user nothing.");
});

test("an arm with an empty list of boosts has none, also after a round through the config", async () => {
  const arms = [
    { name: "none", weight: 1, boosts: [] },
    { name: "inherits", weight: 1 },
  ];
  await api.upsertPlacement("boosted", {
    serves: "BEST_SELLERS",
    boosts: [{ constraintSet: "cheap", factor: 10 }],
    arms,
  });
  const { config } = await api.ask("{ config }");
  expect(
    (await api.mutate("applyConfig", { config: ["JSON!", config] }, "changes")).changes,
  ).toEqual([]);
  const firstOf = async (arm) =>
    (await api.recommend({ placement: "boosted", draft: { arm } })).ids[0];
  expect([await firstOf("none"), await firstOf("inherits")]).toEqual(["e", "b"]);
});

test("every list under a draft is what it will be once that is saved, and nothing else notices", async () => {
  await api.upsertPlacement("home", { where: { constraintSets: ["cheap"] } });
  const sets = {
    cheap: { rule: "SET('middle') OR price < 11" },
    middle: { rule: "price BETWEEN 12 AND 14", exclude: ["d"] },
    safe: { rule: "id != 'a'", enforced: true },
  };
  const placement = {
    quotas: [{ constraintSet: "middle", count: 1, every: 2 }],
    pins: [{ itemId: "e", position: 2 }],
  };
  const constraintSets = Object.entries(sets).map(([id, input]) => ({ id, input }));
  const before = await everyList('placement: "home"');
  const counted = async () =>
    (await api.ask("{ earnings { total { lists } } }")).earnings.total.lists;
  const logged = await counted();
  const tried = await drafted({ placement, constraintSets }, 'placement: "home"');
  expect(await counted()).toBe(logged);
  expect(await everyList('placement: "home"')).toEqual(before);
  expect(tried).not.toEqual(before);
  const { explainItem } = await api.ask(
    'query ($draft: DraftInput) { explainItem(id: "a", draft: $draft) { message } }',
    { draft: { constraintSets } },
  );
  expect(explainItem.message).toBe(
    `It fails this part of the rule of the enforced set "safe": id != 'a'`,
  );

  for (const id of ["middle", "cheap", "safe"]) await api.upsertSet(id, sets[id]);
  await api.upsertPlacement("home", placement);
  expect(await everyList('placement: "home"')).toEqual(tried);
});

test("a draft that could not be saved is refused with the cause, and it needs READ", async () => {
  const query = "query ($draft: DraftInput) { popular(draft: $draft) { requestId } }";
  const loop = [
    ["x", "y"],
    ["y", "x"],
  ].map(([id, other]) => ({ id, input: { rule: `SET('${other}')` } }));
  for (const [draft, message] of [
    [
      { placement: { caps: [{ attribute: "prise", most: 1 }] } },
      'At draft.placement.caps.0.attribute: No item has had an attribute "prise". Did you mean "price"?',
    ],
    [
      { placement: { boosts: [{ constraintSet: "chaep", factor: 2 }] } },
      'There is no constraint set "chaep". Did you mean "cheap"?',
    ],
    [{ arm: "b" }, 'The placement has no arm "b".'],
    [{ constraintSets: loop }, 'The set "x" cannot use "y", which leads back to it.'],
  ])
    expect(await api.failure(query, { draft })).toBe(`BAD_USER_INPUT: ${message}`);
  for (const secret of [
    (await api.createKey(["RECOMMEND"])).secret,
    (await api.createToken({ userId: "ann" })).token,
  ])
    expect(await api.as(secret).failure(query, { draft: {} })).toBe(
      "FORBIDDEN: draft needs a key with the scope READ.",
    );
  const reader = api.as((await api.createKey(["READ"])).secret);
  expect((await reader.recommend({ draft: {} })).ids).toEqual((await api.recommend({})).ids);
  expect(await reader.failure(query)).toMatch(/^FORBIDDEN: .* RECOMMEND/);
});
