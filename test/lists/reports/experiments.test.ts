import { expect, test } from "vitest";
import { Dice } from "../../../src/demo/dice.js";
import { armOf } from "../../../src/lists/placements/resolve.js";
import { temporaryDatabase } from "../../support/database.js";
import { startServer } from "../../support/server.js";
import { dayMs, openShop, twoArms } from "./shop.js";

test("users fall into arms by weight, and a changed weight moves users only into that arm", () => {
  const armsWith = (last) => [1, 2, last].map((weight, at) => ({ name: `${at}`, weight }));
  const [before, after] = [1, 3].map((last) =>
    Array.from({ length: 8000 }, (_, user) => armOf("home", armsWith(last), `${user}`).name),
  );
  expect(["0", "1", "2"].map((name) => before.filter((one) => one === name).length / 8000)).toEqual(
    [0.25, 0.5, 0.25].map((share) => expect.closeTo(share, 1.5)),
  );
  expect(new Set(after.filter((name, user) => name !== before[user]))).toEqual(new Set(["2"]));
});

test("on traffic through the API, the report counts each arm exactly and finds the better one", async () => {
  const api = await startServer(await temporaryDatabase());
  await api.upsertItems([{ id: "a" }]);
  await api.upsertPlacement("home", { arms: ["old", "new"].map((name) => ({ name, weight: 1 })) });
  const dice = new Dice(3);
  const expected = Object.fromEntries(
    ["old", "new"].map((arm) => [arm, { arm, users: 0, requests: 0, clicks: 0, conversions: 0 }]),
  );
  const events = [];
  for (let user = 0; user < 200; user++) {
    const userId = `u${user}`;
    const pages = await Promise.all(
      [0, 1, 2].map(() => api.recommend({ placement: "home", userId })),
    );
    const own = expected[pages[0].arm];
    own.users++;
    for (const { requestId, arm } of pages) {
      own.requests++;
      const types = [
        "impression",
        dice.chance(arm === "new" ? 0.4 : 0.15) && ++own.clicks && "view",
        dice.chance(0.1) && ++own.conversions && "purchase",
      ];
      events.push(
        ...types
          .filter(Boolean)
          .map((type) => ({ id: `${requestId} ${type}`, userId, itemId: "a", type, requestId })),
      );
    }
  }
  await api.recordEvents([...events, ...events.slice(0, 50)]);
  await api.recommend({ placement: "home" });
  await api.ask('{ recommendations(placement: "home", userId: "u1", preview: true) { arm } }');
  const { placement, traffic } = await api.ask(`{
    placement(id: "home") { report { clickWinner conversionWinner arms { arm users requests clicks conversions } } }
    traffic { total { lists fill popularShare } } }`);
  expect(placement.report).toEqual({
    clickWinner: "new",
    conversionWinner: null,
    arms: [
      expected.old,
      expected.new,
      { arm: null, users: 0, requests: 1, clicks: 0, conversions: 0 },
    ],
  });
  expect(traffic.total).toEqual({ lists: 601, fill: 0.1, popularShare: 1 });
});

const usersIn = (arm, count, arms = twoArms) =>
  Array.from({ length: 20 * count }, (_, at) => `u${at}`)
    .filter((id) => armOf("home", arms, id).name === arm)
    .slice(0, count);
const previewOf = async ({ api }, input) =>
  (
    await api.ask(
      'query ($input: PlacementInput) { previewPlacement(id: "home", input: $input) { endsExperiment warnings } }',
      { input },
    )
  ).previewPlacement;
const end = ({ api }, keep, expectedVersion, placement = "home") =>
  api.mutate(
    "endExperiment",
    {
      placement: ["ID!", placement],
      keep: ["String!", keep],
      expectedVersion: ["Int", expectedVersion],
    },
    "placement { arms { name } }",
  );

test("moving a sale from the till to a list is no gain, and the report says how long a test needs", async (context) => {
  const shop = await openShop(context);
  await shop.api.upsertPlacement("home", { arms: twoArms });
  for (const arm of ["old", "new"]) {
    for (const [at, userId] of usersIn(arm, 60).entries()) {
      await shop.buy(userId, "b", 1000);
      const page = await shop.show(userId, ["a"]);
      if (at % 2) continue;
      if (arm === "new") await shop.click(userId, "a", page);
      await shop.buy(userId, "a", 20);
    }
    shop.wait(dayMs);
  }
  const report = await shop.report(`conversionWinner revenueWinner splitWarning
    arms { revenue revenuePerUser { value } } verdicts { goal daysLeft half: daysLeft(lift: 0.5) }
    history { day arms { users } }`);
  expect(report).toMatchObject({
    conversionWinner: "new",
    revenueWinner: null,
    splitWarning: null,
    arms: [0, 600].map((revenue) => ({ revenue, revenuePerUser: { value: 10 } })),
    history: [
      { day: "2026-03-02", arms: [{ users: 60 }, { users: 0 }] },
      { day: "2026-03-03", arms: [{ users: 60 }, { users: 60 }] },
    ],
  });
  // Half buy, so a tenth more takes about 3,300 users an arm, and 60 have come in two days.
  const [, conversions, revenue] = report.verdicts;
  expect([conversions.daysLeft, Math.round(revenue.daysLeft / 10), revenue.half]).toEqual([
    0, 11, 3,
  ]);
});

test("only a change to what is compared ends an experiment, and it says so beforehand", async (context) => {
  const shop = await openShop(context);
  await shop.api.upsertSet("cheap", { rule: "price < 12" });
  const boosts = [{ constraintSet: "cheap", factor: 2 }];
  const [old, fresh] = [twoArms[0], { ...twoArms[1], boosts: [] }];
  await shop.api.upsertPlacement("home", { boosts, arms: [old, fresh] });
  await shop.show("ann", ["a"]);
  const requests = async () =>
    (await shop.report("arms { requests }")).arms.reduce((sum, arm) => sum + arm.requests, 0);

  for (const harmless of [
    { description: "Home" },
    {
      arms: [
        { ...old, where: { rule: null, constraintSets: [] }, options: { model: null } },
        fresh,
      ],
    },
    {
      arms: [
        { ...fresh, weight: 50 },
        { ...old, weight: 50 },
        { name: "later", weight: 0 },
      ],
    },
    {
      arms: [{ ...old, boosts, serves: "RECOMMENDATIONS", options: { includeSeen: false } }, fresh],
    },
    { pins: [{ itemId: "b", position: 1 }], where: { rule: "price > 0" }, arms: [old, fresh] },
  ]) {
    expect(await previewOf(shop, harmless)).toEqual({ endsExperiment: false, warnings: [] });
    await shop.api.upsertPlacement("home", harmless);
    expect(await requests()).toBe(1);
  }
  for (const arms of [
    [old, { ...fresh, weight: 2 }],
    [old, { ...fresh, name: "newer" }],
    [old, twoArms[1]],
    null,
  ])
    expect((await previewOf(shop, { arms })).endsExperiment).toBe(true);
  const { previewConstraintSet } = await shop.api.ask(
    '{ previewConstraintSet(id: "cheap", input: { rule: "price < 14" }) { changedExperiments } }',
  );
  expect(previewConstraintSet.changedExperiments).toEqual(["home"]);
  const config = ["JSON!", { placements: { home: {} } }];
  expect(
    (await shop.api.mutate("applyConfig", { config, dryRun: ["Boolean!", true] }, "changes"))
      .changes,
  ).toEqual(["changed placement home", "ended the experiment of placement home"]);

  const stronger = { boosts: [{ ...boosts[0], factor: 5 }] };
  expect((await previewOf(shop, stronger)).warnings).toEqual([
    "This change ends the running experiment, and a new one starts with no results. The results so far stay readable.",
    'The change to its boosts does not reach everyone, since the arm "new" has its own.',
  ]);
  expect(await requests()).toBe(1);
  await shop.api.upsertPlacement("home", stronger);
  expect(await requests()).toBe(0);
  const { placement } = await shop.api.ask(
    '{ placement(id: "home") { experiments { kept report { arms { users } } } } }',
  );
  expect(
    placement.experiments.map(({ report }) => report.arms[0].users + report.arms[1].users),
  ).toEqual([0, 1]);
});

test("a leftover arm is named when it would override an edit", async (context) => {
  const shop = await openShop(context);
  await shop.api.upsertPlacement("home", { arms: [{ name: "left", weight: 1, caps: [] }] });
  const input = ["PlacementInput!", { caps: [{ attribute: "price", most: 1 }] }];
  expect(
    (await shop.api.mutate("upsertPlacement", { id: ["ID!", "home"], input }, "warnings")).warnings,
  ).toEqual(['The change to its caps reaches nobody, since the arm "left" has its own.']);
});

test("ending an experiment serves everyone the kept arm's lists, and its results stay", async (context) => {
  const shop = await openShop(context);
  await shop.api.upsertSet("cheap", { rule: "price < 15" });
  const own = { rule: "price > $edge OR price = $also", variables: { edge: 10 }, exclude: ["c"] };
  const fresh = {
    ...twoArms[1],
    where: {
      rule: "price != $edge OR price < $edge",
      variables: { edge: 13, also: 99 },
      constraintSets: ["cheap"],
    },
    pins: [],
    orderBy: { attribute: "price", direction: "DESC" },
  };
  await shop.api.upsertPlacement("home", {
    where: own,
    pins: [{ itemId: "b", position: 1 }],
    arms: [twoArms[0], fresh],
  });
  const [[ann], [bob]] = [usersIn("new", 1), usersIn("old", 1)];
  const page = await shop.api.recommend({ userId: ann, placement: "home" });
  expect(page.ids).toEqual(["e", "b"]);
  await shop.click(ann, "e", page);

  const refusals = [
    await end(shop, "nwe"),
    await end(shop, "new", 1),
    await end(shop, "new", null, "none"),
  ];
  expect(refusals.map(({ userErrors: [{ code, path }] }) => `${code} ${path}`)).toEqual([
    "NOT_FOUND keep",
    "CONFLICT expectedVersion",
    "NOT_FOUND placement",
  ]);
  shop.wait(1000);
  expect(await end(shop, "new", 2)).toEqual({ userErrors: [], placement: { arms: [] } });
  expect((await end(shop, "new")).userErrors[0].message).toBe(
    'The placement "home" has no arms, so there is no experiment to end.',
  );
  expect(await shop.api.recommend({ userId: bob, placement: "home" })).toMatchObject({
    ids: page.ids,
    arm: null,
  });

  // The click still earns its list the purchase, but what users spend after the end is no part of the test.
  await shop.buy(ann, "e", 14);
  expect(
    (await shop.report("arms { arm requests revenue revenuePerUser { value } }")).arms,
  ).toEqual([
    { arm: "old", requests: 0, revenue: 0, revenuePerUser: { value: 0 } },
    { arm: "new", requests: 1, revenue: 14, revenuePerUser: { value: 0 } },
    { arm: null, requests: 1, revenue: 0, revenuePerUser: { value: 0 } },
  ]);
  const { placement } = await shop.api.ask(
    '{ placement(id: "home") { experiments { kept endedAt } } }',
  );
  expect(placement.experiments).toEqual([{ kept: "new", endedAt: expect.any(String) }]);
});

test("an order that has only the last day's date counts, whenever it arrives", async (context) => {
  const shop = await openShop(context);
  await shop.api.upsertPlacement("home", { arms: twoArms });
  const [ann] = usersIn("old", 1);
  const load = (order, day) =>
    shop.load(["order_id,user_id,item_id,value,date", `${order},${ann},a,100,${day}`]);
  const spent = async () => (await shop.report("arms { revenuePerUser { value } }")).arms[0];
  await shop.show(ann, ["a"]);
  await load(1, "2026-03-02");
  expect(await spent()).toEqual({ revenuePerUser: { value: 100 } });
  await end(shop, "new");
  shop.wait(2 * dayMs);
  await load(2, "2026-03-02");
  await load(3, "2026-03-03");
  expect(await spent()).toEqual({ revenuePerUser: { value: 200 } });
});

test("an arm's value for the placement's variable holds, also once the arm is kept", async (context) => {
  const shop = await openShop(context);
  await shop.api.upsertPlacement("home", {
    where: { rule: "price <= $most", variables: { most: 14 } },
    arms: [twoArms[0], { ...twoArms[1], where: { variables: { most: 11 } } }],
  });
  const sizeFor = async (arm) =>
    (await shop.api.recommend({ userId: usersIn(arm, 1)[0], placement: "home" })).ids.length;
  expect([await sizeFor("old"), await sizeFor("new")]).toEqual([5, 2]);
  await end(shop, "new");
  expect(await sizeFor("old")).toBe(2);
});

test("keeping an arm that holds users out is answered with a warning", async (context) => {
  const { api } = await openShop(context);
  await api.upsertPlacement("home", { arms: [twoArms[0], { ...twoArms[1], serves: "NOTHING" }] });
  expect(
    await api.ask('mutation { endExperiment(placement: "home", keep: "new") { warnings } }'),
  ).toEqual({
    endExperiment: {
      warnings: ["Everyone is held out, so nobody gets a list from this placement."],
    },
  });
});
