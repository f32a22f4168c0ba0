// The example storefront, with its own server, against a real Espalier on another origin.

import { createServer } from "vite";
import { expect, test, vi } from "vitest";
import { generateDemoShop } from "../../src/demo/demo-shop.js";
import { stockShop } from "../../src/demo/stock.js";
import { expectAccessible, openPage } from "../support/browser.js";
import { atEnd } from "../support/cleanups.js";
import { temporaryDatabase, temporaryFolder } from "../support/database.js";
import { startServer, trainQuickly } from "../support/server.js";

const db = await temporaryDatabase();
const shop = generateDemoShop({ items: 20, users: 150 });
await stockShop(db, shop);
await trainQuickly(db);
const api = await startServer(db, { env: { ESPALIER_CORS_ORIGINS: "*" } });
const userId = shop.users[0].id;
const { secret } = await api.createKey(["ISSUE_TOKENS"]);
for (const [name, value] of Object.entries({
  ESPALIER_URL: api.url,
  ESPALIER_KEY: secret,
  SHOPPER: userId,
}))
  vi.stubEnv(name, value);
const site = await createServer({
  root: "examples/storefront",
  cacheDir: temporaryFolder(),
  logLevel: "error",
  server: { port: 0 },
});
await site.listen();
atEnd(() => site.close());
const inStock = { constraintSets: ["in-stock"] };
const shelf = (page, name) => page.getByRole("region", { name, exact: true }).locator(".product");
const titlesOn = (page, name) => shelf(page, name).locator("span").allTextContents();

/** The shelf shows what the API gives for this field. */
async function expectShelf(page, name, field, args) {
  const { list } = await api.ask(
    `query ($where: ItemFilter) {
      list: ${field}(${args}, userId: "${userId}", where: $where, first: 6) { nodes { title } }
    }`,
    { where: inStock },
  );
  expect(list.nodes).not.toEqual([]);
  await expect
    .poll(() => titlesOn(page, name), { timeout: 20_000 })
    .toEqual(list.nodes.map(({ title }) => title));
}

test("the feed scrolls to its end with no repeat, and a click counts for its page", async (context) => {
  const page = await openPage(context);
  const { eligibleCount } = await api.recommend({ userId, where: inStock });

  await page.goto(site.resolvedUrls.local[0]);
  const products = shelf(page, "For you");
  await products.first().waitFor();
  expect(await products.count()).toBeLessThan(eligibleCount);
  await vi.waitFor(async () => {
    await page.keyboard.press("End");
    expect(await page.getByText("That is everything.").count()).toBe(1);
  }, 45_000);
  const titles = await products.locator("span").allTextContents();
  expect([titles.length, new Set(titles).size]).toEqual([eligibleCount, eligibleCount]);

  await products.nth(13).click();
  await page.getByRole("heading", { name: titles[13] }).waitFor();
  const query = `{
    user(id: "${userId}") { events(first: 1) { nodes { type item { title } } } }
    placement(id: "home") { report { arms { requests clicks } } }
  }`;
  await expect
    .poll(() => api.ask(query), { timeout: 20_000 })
    .toEqual({
      user: { events: { nodes: [{ type: "view", item: { title: titles[13] } }] } },
      placement: { report: { arms: [{ requests: Math.ceil(eligibleCount / 12), clicks: 1 }] } },
    });
});

test("the home page has what to buy again, what is popular and what is rising", async (context) => {
  const page = await openPage(context);
  await page.goto(site.resolvedUrls.local[0]);
  await expectShelf(page, "Buy again", "buyAgain", "");
  await expectShelf(page, "Popular", "popular", "by: BOUGHT");
  await expectShelf(page, "Rising", "popular", "by: RISING");
  await expectAccessible(page);
});

test("a product leads to its companion, and the cart of both becomes one order", async (context) => {
  const page = await openPage(context);
  const button = (name) => page.getByRole("button", { name });
  const first = shop.items.find(({ attributes }) => attributes.in_stock);
  await page.goto(`${site.resolvedUrls.local[0]}product?id=${first.id}`);
  await button("Add to cart").click();
  await button("Add to cart").click();
  expect(await titlesOn(page, "Similar")).toHaveLength(6);
  await expectAccessible(page);

  const [title] = await titlesOn(page, "Bought together");
  await shelf(page, "Bought together").first().click();
  await page.getByRole("heading", { name: title }).waitFor();
  const secondId = new URL(page.url()).searchParams.get("id");
  await button("Add to cart").click();
  await page.getByRole("link", { name: "Cart (3)" }).click();
  await page.reload();
  await expectShelf(
    page,
    "Goes with your cart",
    "boughtTogether",
    `itemIds: ${JSON.stringify([first.id, secondId])}`,
  );
  await expectAccessible(page);

  await button("Check out").click();
  await page.getByText("Thank you for your order.").waitFor();
  await page.getByRole("link", { name: "Cart (0)" }).waitFor();
  const { user } = await api.ask(
    `{ user(id: "${userId}") { events(first: 2) { nodes { type orderId quantity value item { id } } } } }`,
  );
  const line = { type: "purchase", orderId: user.events.nodes[0].orderId };
  expect(line.orderId).toEqual(expect.any(String));
  expect(user.events.nodes).toEqual(
    expect.arrayContaining([
      { ...line, item: { id: first.id }, quantity: 2, value: 2 * first.attributes.price },
      { ...line, item: { id: secondId }, quantity: 1, value: expect.any(Number) },
    ]),
  );
});

test("an address with an unknown item says so", async (context) => {
  const page = await openPage(context);
  await page.goto(`${site.resolvedUrls.local[0]}product?id=nothing`);
  expect(await page.getByRole("alert").textContent()).toBe("We do not sell this.");
});
