import { expect, test } from "vitest";
import { generateDemoShop } from "../../src/demo/demo-shop.js";
import { stockShop } from "../../src/demo/stock.js";
import { temporaryDatabase } from "../support/database.js";
import { startServer } from "../support/server.js";

const shop = generateDemoShop();
const db = await temporaryDatabase();
await stockShop(db, shop);
const api = await startServer(db);
const listOf = async (field) =>
  (await api.ask(`{ list: ${field} { nodes { id tags: attribute(name: "tags") } } }`)).list.nodes;

test("the clock changes no ID, and those that the docs name exist", () => {
  const ids = ({ items, users, events }) => [...items, ...users, ...events].map(({ id }) => id);
  expect(ids(generateDemoShop({ now: new Date("2020-01-01") }))).toEqual(ids(shop));
  expect(ids(shop)).toEqual(expect.arrayContaining(["bea-dubois-1", "brackenford-tent-1"]));
});

test("every event is stored", async () => {
  expect(await db.prisma.event.count()).toBe(shop.events.length);
});

test("too many items are in stock to be ranked whole", async () => {
  const { eligibleCount } = await api.recommend({ userId: "bea-dubois-1", placement: "home" });
  expect(eligibleCount).toBeGreaterThan(1_024);
});

test("a sleeping bag goes with a tent, and another tent stands in for it", async () => {
  const companions = await listOf('boughtTogether(itemIds: ["brackenford-tent-1"], first: 3)');
  expect(companions.map(({ tags }) => tags[0])).toContain("sleeping bag");
  const { item } = await api.ask(
    '{ item(id: "brackenford-tent-1") { similar { nodes { tags: attribute(name: "tags") } } } }',
  );
  expect(item.similar.nodes[0].tags[0]).toBe("tent");
});

test("the first user is due to buy a supply again", async () => {
  const [first] = await listOf('buyAgain(userId: "bea-dubois-1")');
  expect(first.tags).toContain("supplies");
});

test("the rising item leads its list, and was hardly wanted before", async () => {
  const [first] = await listOf("popular(by: RISING)");
  expect(first.id).toBe(shop.risingId);
  const weekAgoMs = Date.now() - 7 * 86_400_000;
  const earlier = shop.events.filter(
    ({ itemId, occurredAt }) => itemId === first.id && occurredAt < weekAgoMs,
  );
  expect(earlier.length).toBeLessThan(10);
});
