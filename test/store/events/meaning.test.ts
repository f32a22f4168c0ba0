// What an event means under the default settings: its type, a return, its person and its time.

import { describe, expect, test } from "vitest";
import { readTrainingData } from "../../../src/store/models/training-data.js";
import { listsOf } from "../../support/histories.js";
import { daysAgo, servedShop } from "./shop.js";

const shop = servedShop();
const typesStored = async () => (await shop.events("type")).map(({ type }) => type);
const learned = async () => listsOf((await readTrainingData(shop.db)).histories);

describe("types", () => {
  const names = {
    view: ["VIEW", "view_item", "select_item", "Product Viewed", "product clicked"],
    impression: ["Impression", " impression ", "view_item_list", "Product List Viewed"],
    add_to_cart: ["Add To Cart", "addToCart", "add-to-cart", "Product Added"],
    remove_from_cart: ["REMOVE_FROM_CART", "Product Removed"],
    wishlist: ["Wish List", "add_to_wishlist", "Product Added to Wishlist"],
    purchase: ["Purchase", "Order Completed"],
    refund: ["Refund", "Order Refunded", "Order Cancelled"],
    dislike: ["Dislike"],
  };
  const given = Object.values(names).flat();
  const stored = Object.entries(names).flatMap(([name, others]) => others.map(() => name));

  test("each is stored under its built-in name, from the API and from a file", async () => {
    await shop.record(
      "ann",
      given.map((type) => ["a", type]),
    );
    const summary = await shop.load("events", [
      "user,item,type",
      ...given.map((t) => `bob,a,${t}`),
    ]);
    expect(summary.unknownTypes).toEqual([]);
    expect(await typesStored()).toEqual([...stored, ...stored]);
  });

  test("a dislike, an impression, a refund and a removal are no likings", async () => {
    await shop.record("ann", [
      ["a", "Dislike"],
      ["b", "Impression"],
      ["c", "refund"],
      ["d", "remove_from_cart"],
      ["e", "view"],
    ]);
    expect(await shop.popularity()).toEqual({ e: 1 });
    expect(await learned()).toEqual([[4]]);
    expect(await shop.offered("ann")).toBe("bd");
  });

  test("a type that the shop has defined keeps its name and its meaning", async () => {
    await shop.setType("Impression", { weight: 2 });
    await shop.setType("wishlist", { weight: 7 });
    await shop.record("ann", [
      ["a", "Impression"],
      ["b", "IMPRESSION"],
      ["c", "add_to_wishlist"],
    ]);
    expect(await typesStored()).toEqual(["Impression", "impression", "wishlist"]);
    expect(await shop.popularity()).toEqual({ c: 7, a: 2 });
  });

  test("an unknown type is named until it is defined", async () => {
    const unknown = async () =>
      (await shop.api.ask("{ status { unknownEventTypes } }")).status.unknownEventTypes;
    const file = ["user,item,type", "u,a,poke", "u,a,Purchase", "u,b,share", "u,c,share"];
    expect((await shop.load("events", file)).unknownTypes).toEqual([
      { type: "share", count: 2 },
      { type: "poke", count: 1 },
    ]);
    await shop.record("ann", [["a", "zoom"]]);
    expect(await unknown()).toEqual(["poke", "share", "zoom"]);
    await shop.setType("share", { weight: 1 });
    expect(await unknown()).toEqual(["poke", "zoom"]);
  });
});

describe("returns", () => {
  const bought = (more, days = 14) => ["a", "purchase", { occurredAt: daysAgo(days), ...more }];
  const refund = (more, days = 0) => ["a", "refund", { occurredAt: daysAgo(days), ...more }];
  const noon = "2024-01-01T12:00:00Z";
  const twoOrders = [bought({ orderId: "1" }, 28), bought({ orderId: "2" }, 14)];

  // A purchase counts 3 today, 1.5 after 14 days and 0.75 after 28.
  test.each([
    ["a refund takes back the purchase", [bought(), refund()], 0],
    ["so does a negative quantity", [bought(), bought({ quantity: -1 }, 0)], 0],
    ["and a negative value", [bought({ value: 9 }), bought({ value: -9 }, 0)], 0],
    ["also in the same order", [bought({ orderId: "1" }), bought({ orderId: "1", value: -9 })], 0],
    ["a part leaves the rest", [bought({ quantity: 3 }), refund({ quantity: 2 })], 1.5],
    ["parts add up", [bought({ quantity: 3 }), refund({ quantity: 2 }), refund()], 0],
    ["money alone counts as money", [bought({ quantity: 3, value: 30 }), refund({ value: 30 })], 0],
    ["a discount leaves the purchase", [bought({ value: 30 }), refund({ value: 5 })], 1.5],
    ["a fee that is kept does not", [bought({ value: 30 }), refund({ value: 27 })], 0],
    ["its own order goes first", [...twoOrders, refund({ orderId: "1" })], 1.5],
    ["else the latest", [...twoOrders, refund({ orderId: "C9" })], 0.75],
    ["and then the one before", [...twoOrders, refund({ quantity: 2 })], 0],
    ["but no other order than its own", [...twoOrders, refund({ orderId: "1", quantity: 2 })], 1.5],
    ["a later purchase stands", [refund({}, 28), bought()], 1.5],
    ["it may arrive first", [refund({ orderId: "1" }, 28), bought({ orderId: "1" })], 0],
    ["it may name a variant", [bought(), ["a-red", "refund"]], 0],
    ["or no user", [bought({ orderId: "1" }), refund({ orderId: "1", userId: null })], 0],
    [
      "or no user and the product",
      [["a-red", "purchase", { orderId: "1" }], refund({ orderId: "1", userId: null })],
      0,
    ],
    [
      "it may stand first at the same time",
      [refund({ occurredAt: noon }), bought({ occurredAt: noon })],
      0,
    ],
    [
      "what led to the purchase goes too",
      [
        ["a", "view"],
        ["a", "add_to_cart"],
        ["a", "purchase"],
        ["a", "refund"],
      ],
      0,
    ],
    ["a later view stays", [bought({}, 28), refund({}, 14), ["a", "view"]], 1],
    ["another user's takes nothing", [bought(), refund({ userId: "bob" })], 1.5],
  ])("%s", async (_, events, score) => {
    await shop.record("zoe", [["e", "view"]]);
    for (const event of events) {
      expect((await shop.record("ann", [event])).userErrors).toEqual([]);
      await shop.popularity();
    }
    expect((await shop.popularity()).a ?? 0).toBe(score);
    expect((await learned()).flat().includes(0)).toBe(score > 0);
  });

  test("two small refunds in money leave the purchase", async () => {
    const small = refund({ orderId: "1", value: 5 });
    await shop.record("ann", [bought({ orderId: "1", quantity: 2, value: 200 }, 0), small, small]);
    expect(await shop.popularity()).toEqual({ a: 3 });
  });

  test("an item that all its buyers have returned is not popular, guests' orders included", async () => {
    const orders = (prefix, quantity) =>
      Array.from(
        { length: 300 },
        (_, at) => `${prefix}${at + 1},${at % 3 ? at : ""},b,${quantity}`,
      );
    await shop.load("events", ["invoice,customer,sku,qty", "x,zoe,c,1", ...orders("", 2)]);
    expect(await shop.popularity()).toEqual({ b: 900, c: 3 });
    await shop.load("events", ["invoice,customer,sku,qty", ...orders("C", -2)]);
    expect(await shop.popularity()).toEqual({ c: 3 });
  });

  test("a return is neither a click nor a conversion", async () => {
    await shop.setType("sale", { countsAs: "CONVERSION" });
    await shop.setType("refund", { countsAs: "CLICK", weight: 1 });
    const { requestId } = await shop.api.recommend({ userId: "ann", placement: "home" });
    await shop.record("ann", [
      ["a", "Order Refunded", { requestId }],
      ["a", "purchase", { requestId, value: -3 }],
      ["a", "sale", { requestId, quantity: -1 }],
      ["a", "remove_from_cart", { requestId }],
      ["b", "Order Completed", { requestId }],
    ]);
    const { placement } = await shop.api.ask(
      '{ placement(id: "home") { report { arms { clicks conversions } } } }',
    );
    expect(placement.report.arms).toEqual([{ clicks: 0, conversions: 1 }]);
    expect(await shop.popularity()).toEqual({ b: 3 });
  });
});

test("popularity counts a person once for an item and a day, and a purchase above a view", async () => {
  const times = (count, event) => Array(count).fill(event);
  await shop.record("bot", [
    ...times(400, ["a", "view"]),
    ...["a-red", "a-blue"].map((id) => [id, "view"]),
    ["a", "made up"],
  ]);
  await shop.record("ann", [["b", "view"], ...times(50, ["b", "purchase", { quantity: 9 }])]);
  await shop.record("bob", [
    ["c", "view"],
    ["c", "view", { occurredAt: daysAgo(14) }],
    ["d", "view"],
  ]);
  await shop.record("guest", [["d", "view"]]);
  expect(await shop.popularity()).toEqual({ b: 3, d: 2, c: 1.5, a: 1 });
  await shop.merge("guest", "bob");
  expect((await shop.popularity()).d).toBe(1);
});

describe("time", () => {
  const ages = async () =>
    (await shop.events('"itemId", "occurredAt"')).map(
      ({ itemId, occurredAt }) => `${itemId} ${Math.round((Date.now() - occurredAt) / 3_600_000)}`,
    );

  test("through the API, a time slightly ahead or a placeholder is now, and one far ahead is refused", async () => {
    const times = [
      daysAgo(-0.5),
      "1970-01-01T00:00:00Z",
      "0001-01-01T00:00:00Z",
      "2236-01-01T00:00:00Z",
    ];
    const { userErrors } = await shop.record(
      "ann",
      times.map((occurredAt, at) => ["abcd"[at], "view", { occurredAt }]),
    );
    expect(userErrors).toEqual([
      {
        code: "INVALID",
        path: ["events", "3", "occurredAt"],
        message:
          "The time 2236-01-01T00:00:00.000Z has not come yet. Correct it, or the clock that it came from.",
      },
    ]);
    await shop.record("ann", [["e", "view"]]);
    expect(await ages()).toEqual(["a 0", "b 0", "c 0", "e 0"]);
  });

  test("in a file, one far ahead is a bad row, and a placeholder takes its neighbour's time", async () => {
    const times = [
      daysAgo(2),
      "1970-01-01 01:00",
      "0001-01-01T00:00:00Z",
      "0",
      daysAgo(-1),
      daysAgo(-0.1),
    ];
    const file = ["user,item,time", ...times.map((time, at) => `ann,${at},${time}`)];
    expect((await shop.load("events", file)).badRows).toEqual([
      expect.stringMatching(/^6: time: The time .* has not come yet/),
    ]);
    expect(await ages()).toEqual(["0 48", "1 48", "2 48", "3 48", "5 0"]);
    expect((await shop.load("events", file)).changed).toBe(0);
  });
});
