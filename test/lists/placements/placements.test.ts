import { expect, test } from "vitest";
import { temporaryDatabase } from "../../support/database.js";
import { startServer, trainQuickly } from "../../support/server.js";

const db = await temporaryDatabase();
let nowMs = Date.UTC(2030, 0, 10);
const api = await startServer(db, { clock: () => nowMs });
// With no events and no model, a list is in the order of the items. The first 700 have one brand.
const ids = Array.from({ length: 800 }, (_, at) => `${at}`);
await api.upsertItems(
  ids.map((id) => ({
    id,
    attributes: {
      n: Number(id),
      brand: id < 700 ? "big" : `b${id % 4}`,
      tags: [`t${id % 2}`, `u${id % 3}`],
    },
  })),
);
await api.upsertSet("new", { rule: "n >= 790" });
await api.upsertSet("sale", { rule: "n BETWEEN 100 AND 199" });

async function listOf(input, request) {
  const blank = {
    where: null,
    options: null,
    quotas: null,
    pins: null,
    boosts: null,
    caps: null,
    arms: null,
  };
  expect((await api.upsertPlacement("home", { ...blank, ...input })).userErrors).toEqual([]);
  return (await api.recommend({ placement: "home", ...request })).ids.map(Number);
}

test("a quota takes evenly spread places, over pages of any size, and the edge says so", async () => {
  expect(await listOf({ quotas: [{ constraintSet: "new", count: 2 }] })).toEqual([
    0, 1, 790, 2, 3, 4, 5, 791, 6, 7,
  ]);
  const places = [];
  for (let after = null, page = 0; page < 5; page++) {
    const { edges, endCursor } = await api.recommend({ placement: "home", first: 4, after });
    places.push(...edges.filter(({ quota }) => quota === "new").map(({ rank }) => rank));
    after = endCursor;
  }
  expect(places).toEqual([3, 8, 13, 18]);
});

test("quotas that leave no room, and pins beside them, are all met", async () => {
  const quotas = [
    { constraintSet: "new", count: 1, every: 2 },
    { constraintSet: "sale", count: 3 },
  ];
  const list = await listOf({
    quotas,
    pins: [
      { itemId: "5", position: 10 },
      { itemId: "199", position: 1 },
    ],
  });
  expect([
    list[0],
    list[9],
    list.filter((n) => n >= 790).length,
    list.filter((n) => n >= 100 && n < 200).length,
  ]).toEqual([199, 5, 5, 3]);
});

test("a pin waits for its page, and gives way to a block, an enforced set and the request's filter", async () => {
  const pins = [
    { itemId: "0", position: 4 },
    { itemId: "500", position: 1 },
  ];
  expect(await listOf({ pins }, { first: 3 })).toEqual([500, 1, 2]);
  const { endCursor: after } = await api.recommend({ placement: "home", first: 3 });
  expect((await api.recommend({ placement: "home", first: 1, after })).edges).toMatchObject([
    { source: "PINNED", node: { id: "0" } },
  ]);
  expect(await listOf({ pins }, { where: { rule: "n < 3" } })).toEqual([1, 2, 0]);
  await api.block(["500"]);
  await api.upsertSet("law", { rule: "n != 0", enforced: true });
  expect(await listOf({ pins }, { first: 4 })).toEqual([1, 2, 3, 4]);
  await api.deleteSet("law");
});

test("a boost divides ranks", async () => {
  await api.upsertSet("some", { include: ["0", "10"] });
  expect(await listOf({ boosts: [{ constraintSet: "some", factor: 3 }] }, { first: 5 })).toEqual([
    0, 1, 2, 10, 3,
  ]);
  expect(await listOf({ boosts: [{ constraintSet: "some", factor: 0.3 }] }, { first: 5 })).toEqual([
    1, 2, 0, 3, 4,
  ]);
});

test("a cap holds however far down the other values lie, and is relaxed only to fill the page", async () => {
  const caps = [{ attribute: "brand", most: 2 }];
  expect(await listOf({ caps })).toEqual([0, 1, 700, 701, 702, 703, 704, 705, 706, 707]);
  expect((await listOf({ caps }, { first: 12 })).slice(9)).toEqual([707, 2, 3]);
  expect(
    await listOf(
      { caps: [{ attribute: "tags", most: 1 }] },
      { first: 3, where: { exclude: ["1", "2", "3"] } },
    ),
  ).toEqual([0, 5, 4]);
});

test("a cap that cannot hold leaves the others in force", async () => {
  const caps = [
    { attribute: "brand", most: 1 },
    { attribute: "tags", most: 1 },
  ];
  expect(await listOf({ caps }, { first: 2, where: { rule: "n IN (0, 2, 3, 5)" } })).toEqual([
    0, 5,
  ]);
  // Either could be lifted for the second item, and the earlier one stays.
  const either = { first: 2, where: { rule: "n IN (0, 5, 702)" } };
  expect(await listOf({ caps }, either)).toEqual([0, 702]);
  expect(await listOf({ caps: caps.toReversed() }, either)).toEqual([0, 5]);
});

test("other items give way to a quota under a cap", async () => {
  const layout = {
    quotas: [{ constraintSet: "sale", count: 2 }],
    caps: [{ attribute: "brand", most: 2 }],
  };
  expect(await listOf(layout)).toEqual([700, 701, 100, 702, 703, 704, 705, 101, 706, 707]);
});

test("a variable that a placement or its arm fixes holds in the other's rule", async () => {
  const [fixing, using] = [{ variables: { end: 2 } }, { rule: "n < $end" }];
  for (const [where, ofArm] of [
    [fixing, using],
    [using, fixing],
  ]) {
    const input = { where, arms: [{ name: "a", weight: 1, where: ofArm }] };
    expect(await listOf(input, { where: { variables: { end: 99 } } })).toEqual([0, 1]);
  }
});

test("a window opens at its start and closes at its end, with no write", async () => {
  const window = { from: "2030-01-11T00:00:00Z", until: "2030-01-12T00:00:00Z" };
  const input = { pins: [{ itemId: "9", position: 1, ...window }] };
  const firsts = [];
  for (const time of [
    Date.parse(window.from) - 1,
    Date.parse(window.from),
    Date.parse(window.until),
  ]) {
    nowMs = time;
    firsts.push(...(await listOf(input, { first: 1 })));
  }
  expect(firsts).toEqual([0, 9, 0]);
});

test("a request narrows a placement, and cannot widen it", async () => {
  const where = { rule: "n >= $least AND n < $end", variables: { end: 4 } };
  expect(
    await listOf(
      { where },
      { where: { rule: "n != 2 OR n > 3", variables: { least: 1, end: 99 } } },
    ),
  ).toEqual([1, 3]);
  for (const options of [{ includeSeen: true }, { beamWidth: 5 }])
    await expect(api.recommend({ placement: "home", options })).rejects.toThrow(
      "A request can only narrow it",
    );
  await expect(api.recommend({ placement: "hom" })).rejects.toThrow('Did you mean \\"home\\"?');
});

test("lists of one group share no item, and similar takes a placement", async () => {
  await listOf({ where: { rule: "n < 7" } });
  const { a, b, item, apart } = await api.ask(`{
    a: recommendations(placement: "home", first: 2, distinctGroup: "page") { nodes { id } }
    b: recommendations(placement: "home", first: 2, distinctGroup: "page") { nodes { id } }
    item(id: "5") { similar(placement: "home", distinctGroup: "page") { nodes { id } } }
    apart: recommendations(placement: "home", first: 1) { nodes { id } } }`);
  expect([a, b, item.similar, apart].map(({ nodes }) => nodes.map(({ id }) => id).join())).toEqual([
    "0,1",
    "2,3",
    "4,6",
    "0",
  ]);
});

test("a user keeps their arm on another replica, and it decides their list", async () => {
  await listOf({
    arms: [
      { name: "plain", weight: 1 },
      { name: "pinned", weight: 1, pins: [{ itemId: "9", position: 1 }] },
    ],
  });
  const other = await startServer(db);
  const seen = new Set();
  for (const userId of ids.slice(0, 20)) {
    const [here, there] = await Promise.all(
      [api, other].map((server) => server.recommend({ placement: "home", userId, first: 1 })),
    );
    expect([there.arm, here.ids]).toEqual([here.arm, [here.arm === "pinned" ? "9" : "0"]]);
    seen.add(here.arm);
  }
  expect(seen.size).toBe(2);
});

test.each([
  [
    {
      quotas: [
        { constraintSet: "new", count: 6 },
        { constraintSet: "sale", count: 1, every: 2 },
      ],
    },
    "INVALID input.quotas: The quotas add up to 110% of the page.",
  ],
  [
    { arms: [{ name: "a", weight: 0 }] },
    "INVALID input.arms: The arms' weights add up to nothing.",
  ],
  [{ arms: [{ name: "a", weight: -1 }] }, "INVALID input.arms.0.weight"],
  [
    { boosts: [{ constraintSet: "none", factor: 2 }] },
    'NOT_FOUND input.boosts.0.constraintSet: There is no constraint set "none".',
  ],
  [
    { arms: [{ name: "a", weight: 1, options: { model: "none" } }] },
    'NOT_FOUND input.arms.0.options.model: There is no model "none".',
  ],
  [{ where: { rule: "brnd = $brand" } }, "INVALID_RULE input.where.rule: Line 1, column 1"],
  [{ pins: [{ itemId: "1", position: 2001 }] }, "A feed ends at position 2000."],
  [{ caps: [{ attribute: "brnd", most: 1 }] }, 'Did you mean "brand"?'],
  [
    {
      pins: [
        { itemId: "1", position: 2 },
        { itemId: "2", position: 2 },
      ],
    },
    "INVALID input.pins.1.position: Two pins",
  ],
])("%j is refused", async (input, text) => {
  const { placement, userErrors } = await api.upsertPlacement("wrong", input);
  expect([
    placement,
    userErrors.map(({ code, path, message }) => `${code} ${path.join(".")}: ${message}`),
  ]).toEqual([null, [expect.stringContaining(text)]]);
});

test("a placement has versions, and what it uses cannot be deleted", async () => {
  await api.recordEvents(["1", "2"].map((itemId) => ({ userId: "bea", itemId })));
  const { id } = await trainQuickly(db, { activate: false });
  await api.upsertPlacement("mail", { where: { rule: "SET('sale')" }, options: { model: id } });
  expect((await api.recommend({ placement: "mail", userId: "bea" })).model).toEqual({ id });
  const deletions = async () =>
    [await api.deleteSet("sale"), await api.mutate("deleteModel", { id: ["ID!", id] })].map(
      ({ userErrors }) => userErrors[0]?.code,
    );
  expect(await deletions()).toEqual(["IN_USE", "IN_USE"]);
  expect((await api.upsertPlacement("mail", { where: null }, 0)).userErrors).toMatchObject([
    { code: "CONFLICT" },
  ]);
  await api.upsertPlacement("mail", { where: null, options: null }, 1);
  expect(await deletions()).toEqual([undefined, undefined]);
  const { revertPlacement } = await api.ask(
    'mutation { revertPlacement(id: "mail", version: 1) { userErrors { message } } }',
  );
  expect(revertPlacement.userErrors[0].message).toContain('There is no constraint set "sale"');
});
