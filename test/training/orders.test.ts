// A model that is trained on orders, and on shops that lack one thing or another.

import { beforeAll, describe, expect, test } from "vitest";
import { trainingReportOf } from "../../src/store/models/models.js";
import { trainModel } from "../../src/training/train-model.js";
import { temporaryDatabase } from "../support/database.js";
import { kitOf, listOf, plantedShop, range, stapleOf, stock } from "../support/orders.js";
import { startServer } from "../support/server.js";

async function trainedOn(shop, epochs) {
  const db = await temporaryDatabase();
  await stock(db, shop);
  const settings = { epochs, width: 16, historyLength: 8 };
  const model = await trainModel(db, { kind: "generative", settings, activate: true });
  return { api: await startServer(db), report: trainingReportOf(model) };
}

const planted = plantedShop(800);
const withCart = (cart, more = "") => `boughtTogether(itemIds: ${JSON.stringify(cart)}, ${more})`;

describe("planted orders", () => {
  let [api, report] = [];
  // With fewer orders, carts are left to the counts.
  beforeAll(async () => ({ api, report } = await trainedOn(plantedShop(2_600), 2)), 300_000);

  test.each(["AUTO", "BEAM"])("give companions and repeats, by %s", async (strategy) => {
    for (const at of range(10)) {
      const [first, ...rest] = kitOf(at);
      const companions = await listOf(
        api,
        withCart([first], `first: 3, options: { strategy: ${strategy} }`),
      );
      expect([companions.ids.sort(), companions.sources]).toEqual([rest, ["MODEL"]]);
      for (const list of ["buyAgain", "recommendations"]) {
        const options = `{ strategy: ${strategy}, includeSeen: true }`;
        expect(
          await listOf(api, `${list}(userId: "user-${at}", first: 1, options: ${options})`),
        ).toMatchObject({ ids: [stapleOf(at)], sources: ["MODEL"] });
      }
    }
  });

  test.each(["", 'userId: "user-3"', "options: { strategy: BEAM }"])(
    "give one list for a cart in any order, with %j",
    async (more) => {
      const [a, b, c] = [kitOf(1)[0], kitOf(2)[1], stapleOf(4)];
      const list = await listOf(api, withCart([a, b, c], more));
      expect(list.ids.filter((id) => ![a, b, c].includes(id))).toHaveLength(10);
      for (const cart of [
        [c, b, a],
        [b, a, c, a],
      ])
        expect(await listOf(api, withCart(cart, more))).toEqual(list);
    },
  );

  test("are reported by task, and no line gives away the rest of a next order", () => {
    const { task, tasks } = report.validation;
    const ndcg = Object.fromEntries(tasks.map(({ task, model }) => [task, model.ndcg]));
    expect(task).toBe("next order");
    expect(Math.min(ndcg.cart, ndcg.together)).toBeGreaterThan(0.6);
    // The staple alone gives 0.39, and the kit is drawn by chance.
    expect(ndcg["next order"]).toBeGreaterThan(0.35);
    expect(ndcg["next order"]).toBeLessThan(0.6);
  });
});

const withEvents = (change, shop = planted) => ({
  ...shop,
  events: shop.events.map((event) => ({ ...event, ...change })),
});

test.each([
  ["no orders", withEvents({ orderId: undefined, type: "view" }, plantedShop(1_400))],
  ["no times", withEvents({ occurredAt: new Date(0) })],
  ["no titles", { ...planted, items: planted.items.map(({ id }) => ({ id })) }],
  ["only guests' orders", withEvents({ userId: undefined })],
  ["too few orders for a ranker", plantedShop(100)],
])(
  "a shop with %s trains and serves",
  async (_, shop) => {
    const { api } = await trainedOn(shop, 1);
    const [first, ...rest] = kitOf(3);
    const lists = [
      withCart([first]),
      `recommendations(recentItemIds: ["${first}"])`,
      `recommendations(recentItemIds: ["${first}"], options: { strategy: BEAM })`,
    ];
    for (const field of lists)
      expect((await listOf(api, field)).ids, field).toEqual(expect.arrayContaining(rest));
    for (const field of [
      'recommendations(userId: "user-1", options: { includeSeen: true })',
      "popular",
    ])
      expect((await listOf(api, field)).ids, field).toHaveLength(10);
  },
  300_000,
);

test("a model with too few events to fit a ranker still follows what shoppers do", async () => {
  const few = withEvents({ orderId: undefined, type: "view" }, plantedShop(20));
  const { api, report } = await trainedOn(few, 1);
  expect(report.validation).toBeUndefined();
  const [seen, next] = [kitOf(0)[0], stapleOf(19)];
  const events = range(100).flatMap((visitor) =>
    [seen, next].map((itemId) => ({ userId: `visitor-${visitor}`, itemId })),
  );
  await api.ask("mutation ($events: [EventInput!]!) { recordEvents(events: $events) { count } }", {
    events,
  });
  const list = await listOf(api, `recommendations(recentItemIds: ["${seen}"], first: 1)`);
  expect(list).toMatchObject({ ids: [next], sources: ["MODEL"] });
});
