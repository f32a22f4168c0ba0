// `popular` over a number of days, and in a market: from memory, and past what memory holds.

import { describe, expect, test } from "vitest";
import { daysAgo, servedShop } from "../store/events/shop.js";
import { startServer } from "../support/server.js";

const shop = servedShop();
const query = `
  query ($by: Popularity! = BOUGHT, $days: Int, $options: RecommendationOptions, $placement: ID,
      $first: Int! = 10, $after: String) {
    popular(by: $by, days: $days, options: $options, placement: $placement, first: $first, after: $after) {
      edges { score node { id } }
      pageInfo { endCursor }
    }
  }`;

/** The items with a score, in their order. */
async function scored(api, variables) {
  const { edges } = (await api.ask(query, variables)).popular;
  return edges.filter(({ score }) => score > 0).map(({ node, score }) => `${node.id} ${score}`);
}

async function order(api, variables) {
  return (await api.ask(query, variables)).popular.edges.map(({ node }) => node.id).join("");
}

const event = (userId, itemId, days, more) => ({
  userId,
  itemId,
  type: "purchase",
  occurredAt: daysAgo(400 + days),
  ...more,
});
const crowd = (count, itemId, days, more) =>
  Array.from({ length: count }, (_, at) => event(`${itemId}${days}-${at}`, itemId, days, more));

async function serverWith(limits) {
  return startServer({ ...shop.db, limits: { ...shop.db.limits, ...limits } });
}

describe.each([
  ["all events", {}],
  ["only the latest two events", { popularityEvents: 2 }],
])("with %s in memory", (_, limits) => {
  test("days counts each person once, on the shop's clock", async () => {
    const api = await serverWith(limits);
    await api.recordEvents([
      ...[event("ann", "a-red", 0), event("ann", "a-blue", 1), event("ann", "a", 2)],
      ...[event(null, "b", 1, { orderId: "1" }), event(null, "b", 6, { orderId: "2" })],
      ...crowd(3, "c", 7),
      ...crowd(2, "d", 0, { type: "view" }),
      ...crowd(4, "e", 100),
    ]);
    expect(await scored(api, { days: 1 })).toEqual(["a 1"]);
    expect(await scored(api, { days: 7 })).toEqual(["b 2", "a 1"]);
    expect(await scored(api, { days: 8 })).toEqual(["c 3", "b 2", "a 1"]);
    expect(await scored(api, { days: 100 })).toEqual(["c 3", "b 2", "a 1"]);
    expect(await scored(api, { days: 101 })).toEqual(["e 4", "c 3", "b 2", "a 1"]);
    expect(await scored(api, { days: 9, by: "VIEWED" })).toEqual(["d 2"]);
    expect(await order(api, { days: 1 })).toHaveLength(5);
    await api.close();
  });

  test("returns, merges and erasures reach the count", async () => {
    const api = await serverWith(limits);
    await api.recordEvents([
      ...["ann", "bob", "cy", "guest"].map((id) => event(id, "a-red", 9, { quantity: 2 })),
      event(null, "a", 8, { orderId: "1" }),
      ...crowd(2, "b", 0),
    ]);
    const count = async () => (await scored(api, { days: 30 })).find((one) => one[0] === "a");
    expect(await count()).toBe("a 5");
    await api.recordEvents([event("ann", "a-blue", 3, { type: "refund", quantity: 1 })]);
    expect(await count()).toBe("a 5");
    await api.recordEvents([event("ann", "a-red", 2, { type: "refund", quantity: 1 })]);
    expect(await count()).toBe("a 4");
    await api.recordEvents([event(null, "a", 2, { type: "refund", orderId: "credit" })]);
    expect(await count()).toBe("a 3");
    await shop.merge("guest", "bob");
    expect(await count()).toBe("a 2");
    await shop.erase("cy");
    expect(await count()).toBe("a 1");
    await api.close();
  });

  test("in a market, days counts its people, and the shop's best follow", async () => {
    const api = await serverWith(limits);
    await api.recordEvents([
      ...crowd(2, "c", 5, { market: "DE" }),
      ...[...crowd(4, "b", 4), ...crowd(3, "a", 0, { market: "uk" })],
    ]);
    expect(await scored(api, { days: 7, options: { market: "de" } })).toEqual(["c 2"]);
    expect(await order(api, { days: 7, options: { market: "de" } })).toBe("cbade");
    expect(await scored(api, { days: 7, options: { market: "mars" } })).toEqual([
      "b 4",
      "a 3",
      "c 2",
    ]);
    await api.close();
  });
});

test("a count is whole where one person has more events than memory holds for anyone", async () => {
  const flood = Array.from({ length: 1_000 }, (_, at) =>
    event("big", "b", 0, { orderId: `${at}` }),
  );
  await shop.api.recordEvents([event("big", "a", 1), ...flood]);
  expect(await scored(shop.api, { days: 2 })).toEqual(["a 1", "b 1"]);
});

test("a count goes on over several reads, and says how far its limit reaches", async () => {
  for (const days of [0, 1, 2, 3])
    await shop.api.recordEvents(crowd(2_000, days < 3 ? "a" : "b", days));
  const api = await serverWith({ popularityEvents: 100 });
  expect(await scored(api, { days: 4 })).toEqual(["a 6000", "b 2000"]);
  const limited = await serverWith({ popularityEvents: 100, periodEvents: 5_000 });
  expect(await scored(limited, { days: 2 })).toEqual(["a 4000"]);
  expect(await limited.failure(query, { days: 3 })).toBe(
    "BAD_USER_INPUT: days is 3, and those have more events than the limit of 5000 (ESPALIER_MAX_PERIOD_EVENTS). Give at most 2, or leave it out.",
  );
});

test("bad days are refused", async () => {
  const { api } = shop;
  for (const days of [0, -1, 3661]) {
    expect(await api.failure(query, { days })).toBe(
      `BAD_USER_INPUT: days is ${days}. Give 1 to 3660, or leave it out.`,
    );
  }
  expect(await api.failure(query, { days: 7, by: "RISING" })).toMatch(/RISING .* takes no days/);
  const after = (await api.ask(query, { days: 7, first: 1 })).popular.pageInfo.endCursor;
  expect(await api.failure(query, { days: 8, after })).toMatch(/other arguments/);
});

test("a market's own people count most, for whoever names it", async () => {
  const { api } = shop;
  await api.recordEvents([
    ...[...crowd(30, "a", 0, { market: "uk" }), ...crowd(20, "b", 0, { market: "uk" })],
    ...[...crowd(2, "d", 0, { market: "de" }), ...crowd(3, "e", 0, { market: "fr" })],
  ]);
  const options = { market: "de" };
  expect(await order(api, {})).toBe("abedc");
  expect(await order(api, { options })).toBe("dabec");
  expect(await order(api, { options, by: "RISING" })).toBe("dabec");
  expect(await scored(api, { options: { market: "mars" } })).toEqual(await scored(api, {}));
  expect((await api.recommend({ options })).ids.join("")).toBe("dabec");
  expect(await order(await shop.browserOf("ann"), { options, placement: "home" })).toBe("dabec");
  await api.upsertPlacement("home", { options: { market: "fr" } });
  expect(await order(api, { options, placement: "home" })).toBe("eabdc");

  await api.recordEvents(crowd(5, "c", 0, { market: "de" }));
  expect(await order(api, { options })).toBe("cdabe");
  for (const id of ["d0-0", "d0-1"]) await shop.erase(id);
  expect(await order(api, { options })).toBe("cabed");
});
