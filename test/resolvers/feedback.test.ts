import { expect, test } from "vitest";
import { readTrainingData } from "../../src/store/models/training-data.js";
import { openShop } from "../import/shop.js";
import { listsOf } from "../support/histories.js";
import { startServer, trainQuickly } from "../support/server.js";

const shop = await openShop();
const api = await startServer(shop.db);
await api.upsertItems([...[..."abcde"].map((id) => ({ id })), { id: "a-red", parentId: "a" }]);
const setType = (name, input) =>
  api.mutate("setEventType", { name: ["String!", name], input: ["EventTypeInput!", input] });
const offered = async (userId, options) =>
  (await api.recommend({ userId, options })).ids.sort().join("");
const record = (userId, events) =>
  api.recordEvents(events.map(([itemId, type, more]) => ({ userId, itemId, type, ...more })));
const erase = (id) => api.mutate("deleteUser", { id: ["ID!", id] }, "deletedId");

test("a dislike or a low rating hides its item, also from includeSeen, and none of its events is learned", async () => {
  await record("bea", [
    ["a", "view"],
    ["a-red", "dislike"],
    ["a", "view"],
    ["b", "rate", { rating: 2 }],
    ["c", "rate", { rating: 1 }],
    ["c", "rate", { rating: 5 }],
    ["d", "impression"],
    ["e", "purchase", { value: -1 }],
  ]);
  expect([await offered("bea"), await offered("bea", { includeSeen: true })]).toEqual(["d", "cde"]);
  expect(listsOf((await readTrainingData(shop.db)).histories)).toEqual([[2]]);
  await setType("rate", { lowestLiking: 1 });
  expect(await offered("bea", { includeSeen: true })).toBe("bcde");
  await erase("bea");
});

test("a type's weight and whether it hides apply at once, to popularity too", async () => {
  await record("sam", [
    ["b", "view"],
    ["b", "view"],
    ["c", "purchase"],
  ]);
  const top = async () => (await api.recommend({ first: 1 })).ids[0];
  expect([await top(), await offered("sam")]).toEqual(["c", "ade"]);
  await setType("purchase", { weight: 0.5, hides: false });
  expect([await top(), await offered("sam")]).toEqual(["b", "acde"]);
  await erase("sam");
});

test("a model learns more from a weightier type", async () => {
  for (let user = 0; user < 30; user++)
    await record(`u${user}`, [["a", "view"], user % 3 === 0 ? ["c", "purchase"] : ["b", "view"]]);
  const nextWith = async (weight) => {
    await setType("purchase", { weight });
    await trainQuickly(shop.db, { epochs: 100 });
    return (await api.recommend({ recentItemIds: ["a"], first: 1 })).ids[0];
  };
  expect([await nextWith(1), await nextWith(10)]).toEqual(["b", "c"]);
});

test("a guest's history joins the account, and erasing it ends both for good", async () => {
  await shop.clear();
  // Asking for the traffic logs the earlier tests' lists, which are none of this user's.
  await api.ask("{ traffic(hours: 1) { total { lists } } }");
  await shop.db.prisma.placementRequest.deleteMany();
  const files = {
    events: "user,item,time\nguest,a,2020-01-01\nann,b,2020-01-02",
    users: "id,size,lang\nguest,S,de\nann,M,",
  };
  const importAll = async () => {
    for (const [kind, content] of Object.entries(files)) await shop.load(kind, content);
    await shop.load("events", "user,item\nann,c");
  };
  await importAll();
  await api.upsertPlacement("home", {});
  const { requestId } = await api.recommend({ userId: "guest", placement: "home", first: 0 });
  await record("guest", [["d", "view", { requestId }]]);
  expect(
    (await api.mutate("mergeUsers", { from: ["ID!", "guest"], into: ["ID!", "ann"] }, "count"))
      .count,
  ).toBe(2);
  expect(await shop.users()).toEqual([{ id: "ann", attributes: { size: "M", lang: "de" } }]);
  expect((await shop.events()).map(({ userId, itemId }) => userId + itemId)).toEqual([
    "anna",
    "annb",
    "annc",
    "annd",
  ]);

  await api.ask('{ placement(id: "home") { report { since } } }');
  expect((await erase("ann")).deletedId).toBe("ann");
  await importAll();
  const { prisma } = shop.db;
  expect(
    await Promise.all(
      [
        prisma.user,
        prisma.event,
        prisma.placementRequest,
        prisma.participant,
        prisma.mergedUser,
      ].map((table) => table.count()),
    ),
  ).toEqual([0, 0, 0, 0, 0]);
  expect((await record("ann", [["a", "view"]])).count).toBe(1);
});

test("an event counts once if both a token and a key send it, and a token takes no ID from another user", async () => {
  const browserOf = async (userId) => {
    const input = ["UserTokenInput!", { userId }];
    return api.as((await api.mutate("createUserToken", { input }, "token")).token);
  };
  const [kim, lee] = [await browserOf("kim"), await browserOf("lee")];
  const counts = [];
  for (const [sender, userId, id] of [
    [kim, "kim", "one"],
    [api, "kim", "one"],
    [api, "kim", "two"],
    [kim, "kim", "two"],
    [lee, "lee", "two"],
    [lee, "lee", "three"],
    [api, "kim", "three"],
  ])
    counts.push((await sender.recordEvents([{ id, userId, itemId: "a" }])).count);
  expect(counts).toEqual([1, 0, 1, 0, 1, 1, 1]);
});
