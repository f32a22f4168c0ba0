// Signs in to a server's console, and gives the moves that its tests share.

import { setTimeout } from "node:timers/promises";
import { expect } from "vitest";
import { generateShop } from "../../src/demo/shop.js";
import { stockShop } from "../../src/demo/stock.js";
import { openPage } from "../support/browser.js";
import { temporaryDatabase } from "../support/database.js";
import { adminKey, startServer } from "../support/server.js";

export const eventually = (read) => expect.poll(read, { timeout: 45_000 });

/** The demo's shop with no model, and ways to read what is stored. */
export async function startShop() {
  const db = await temporaryDatabase();
  const demo = generateShop({ items: 200, users: 100 });
  await stockShop(db, demo);
  const api = await startServer(db);
  return { db, demo, api, ...readersOf(api) };
}

export function readersOf({ ask }) {
  const one = async (field, id, parts) =>
    (await ask(`query ($id: ID!) { one: ${field}(id: $id) { ${parts} } }`, { id })).one;
  return {
    itemOf: (id) => one("item", id, "title listed attributes"),
    setOf: (id) => one("constraintSet", id, "version description rule enforced included excluded"),
    placementOf: async (id) =>
      (await one("placement", id, "history(first: 1) { nodes { definition } }"))?.history.nodes[0]
        .definition,
  };
}

/** `path` is the page to start on. With `origins`, requests go to those servers in turn. */
export async function signInTo(
  api,
  context,
  { key = adminKey, path, delayMs = 0, origins, ...options } = {},
) {
  const page = await openPage(context, options);
  const network = { delayMs, toLose: new Map(), sentCount: 0 };
  await page.route("**/graphql", async (route) => {
    const name = route.request().postDataJSON().operationName;
    const url = origins && `${origins[network.sentCount++ % origins.length]}/graphql`;
    const response = await route.fetch({ url });
    await setTimeout(network.delayMs);
    const left = network.toLose.get(name) ?? 0;
    network.toLose.set(name, left - 1);
    await (left > 0 ? route.abort("connectionreset") : route.fulfill({ response }));
  });
  await page.goto(new URL(path ? `/console/#${path}` : "/", api.url).href);
  await page.getByLabel("Key").fill(key);
  await page.keyboard.press("Enter");
  const button = (name, within = page) => within.getByRole("button", { name, exact: true });
  const link = (name) => page.getByRole("link", { name, exact: true });
  const field = (label, within = page) =>
    within.getByLabel(label, { exact: true }).and(page.locator("input, select, textarea"));
  return {
    page,
    network,
    button,
    link,
    field,
    group: (name) => page.getByRole("group", { name, exact: true }),
    see: (text) => page.getByText(text).first().waitFor(),
    /** Key by key, in place of what the field holds. */
    async type(label, text, within = page) {
      await field(label, within).selectText();
      await page.keyboard.type(text);
    },
    /** The server does the work, and the answer never arrives. */
    loseAnswers: (operation, count) => void network.toLose.set(operation, count),
    comeBack: () => page.evaluate('dispatchEvent(new Event("focus"))'),
    failures: () => page.locator(".notice.bad").allTextContents(),
    async writeRule(text, name = "Rule") {
      await page.getByRole("textbox", { name }).first().focus();
      await page.keyboard.press("Control+a");
      await page.keyboard.insertText(text);
    },
    async pick(label, typed, option) {
      await page.getByRole("combobox", { name: label, exact: true }).fill(typed);
      await page.getByRole("option", { name: option }).first().click();
    },
    titles: (name = "Recommended items") =>
      page.getByRole("list", { name }).first().locator(".title").allTextContents(),
  };
}
