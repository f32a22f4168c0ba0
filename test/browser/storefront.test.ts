// The example storefront, with its own server, against a real Espalier on another origin.

import { createServer } from "vite";
import { expect, test, vi } from "vitest";
import { generateShop } from "../../src/demo/shop.js";
import { stockShop } from "../../src/demo/stock.js";
import { openPage } from "../support/browser.js";
import { atEnd, temporaryDatabase, temporaryFolder } from "../support/database.js";
import { startServer, trainQuickly } from "../support/server.js";

test("the feed scrolls to its end with no repeat, and a click counts for its page", async (context) => {
  const page = await openPage(context);
  const db = await temporaryDatabase();
  const shop = generateShop({ items: 20, users: 30 });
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
  const { eligibleCount } = await api.recommend({
    userId,
    where: { constraintSets: ["in-stock"] },
  });

  await page.goto(site.resolvedUrls.local[0]);
  const products = page.locator(".product");
  await products.first().waitFor();
  expect(await products.count()).toBeLessThan(eligibleCount);
  await vi.waitFor(async () => {
    await page.keyboard.press("End");
    expect(await page.getByText("That is everything.").count()).toBe(1);
  }, 45_000);
  const titles = await products.locator("span").allTextContents();
  expect([titles.length, new Set(titles).size]).toEqual([eligibleCount, eligibleCount]);

  await products.nth(13).click();
  await page.getByRole("button", { pressed: true }).waitFor();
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
