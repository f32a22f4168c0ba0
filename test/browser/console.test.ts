// The console, as operations staff use it.

import { expect, test } from "vitest";
import { generateShop } from "../../src/demo/shop.js";
import { stockShop } from "../../src/demo/stock.js";
import { expectAccessible } from "../support/browser.js";
import { temporaryDatabase } from "../support/database.js";
import { startServer, trainQuickly } from "../support/server.js";
import { eventually, signInTo } from "./console.js";

const db = await temporaryDatabase();
await stockShop(db, generateShop({ items: 200, users: 100 }));
const firstModel = await trainQuickly(db);
const api = await startServer(db);
const signIn = (context, options) => signInTo(api, context, options);

test("a rule is written with help, counted and saved, and the next list obeys it", async (context) => {
  const { page, button, link, see, writeRule, titles, pick } = await signIn(context);
  await link("Try it").click();
  await eventually(titles).toHaveLength(10);
  await page.getByLabel("Placement").selectOption("None");
  expect((await titles()).filter((title) => !/Tent|Bag/.test(title))).not.toEqual([]);

  await link("Constraint sets").click();
  await link("New set").click();
  await page.getByLabel("ID").fill("50% off/tents");
  await writeRule("prcie < 3");
  await see(/Line 1, column 1: .*Did you mean "price"/);
  expect(await page.locator(".cm-lintRange-error").textContent()).toBe("prcie");
  await writeRule("");
  await page.keyboard.press("Backspace");
  await page.keyboard.type("ta");
  await page.getByRole("option", { name: /^tags/ }).click();
  await page.keyboard.type(" = 'cla");
  await page.getByRole("option", { name: /^'classic'/ }).click();
  await see(`${(await api.matches({ rule: "tags = 'classic'" })).length} items`);
  await writeRule("price < 0");
  await see("This set would be empty");

  const rule = "tags IN ('tent', 'sleeping bag')";
  await writeRule(rule);
  await see(`${(await api.matches({ rule })).length} items`);
  await page.getByLabel("Enforced").check();
  await button("Save").click();
  await page.getByRole("heading", { name: "50% off/tents" }).waitFor();
  await link("Try it").click();
  await eventually(async () =>
    (await titles()).filter((title) => /Tent|Bag/.test(title)),
  ).toHaveLength(10);
  await page.locator(".trie .cut").first().waitFor();
  await pick("Item", "guitar", /Guitar/);
  await link("Open the set").click();
  await button("Delete 50% off/tents").click();
  await button("Delete").click();
  await link("New set").waitFor();
});

test("an edit shows who leaves and which experiment it touches, and history leads back", async (context) => {
  const { button, link, see, writeRule } = await signIn(context);
  const stored = async () =>
    (await api.ask('{ constraintSet(id: "gifts") { rule } }')).constraintSet.rule;
  const first = await stored();
  await link("Constraint sets").click();
  await link("gifts").click();
  await writeRule("in_stock AND price <= 10");
  await see(
    `${(await api.matches({ rule: "in_stock AND price > 10 AND price <= 30" })).length} items would leave`,
  );
  await see("The arms of a running experiment differ by this set");
  await button("Save anyway").click();
  await see("Saved as version 2");
  expect(await stored()).toBe("in_stock AND price <= 10");
  await button("Go back to version 1").click();
  await button("Go back anyway").click();
  await eventually(stored).toBe(first);
});

test("a file is previewed and imported, and a model is trained, activated and taken back", async (context) => {
  const { page, button, link, see } = await signIn(context);
  await link("Catalog").click();
  await link("Upload a file").click();
  const buffer = Buffer.from(
    "SKU;Name;Unit Price\nk-1;Copper Kettle;12,50\nk-2;Steel Kettle;9,90\n;No ID;1,00\n",
  );
  await page
    .getByLabel("Choose a file")
    .setInputFiles({ name: "kettles.csv", mimeType: "text/csv", buffer });
  await page.getByRole("row", { name: "Unit Price unit_price number" }).waitFor();
  await see("Line 4:");
  expect(await api.ask('{ item(id: "k-1") { id } }')).toEqual({ item: null });
  await button("Import 2 items").click();
  await see("Imported 2 items");
  expect(await api.matches({ rule: "unit_price = 12.5" })).toEqual(["k-1"]);

  await link("Models").click();
  await button("Train a model").click();
  await page.getByRole("dialog").getByText("Settings", { exact: true }).click();
  await page.getByLabel("epochs").fill("none");
  await button("Train").click();
  await see('The setting "epochs" must be a whole number');
  await page.getByLabel("epochs").fill("1");
  await button("Train").click();
  await button("Activate").click();
  const activeId = async () =>
    (await api.ask("{ status { activeModel { id } } }")).status.activeModel.id;
  await eventually(activeId).not.toBe(firstModel.id);
  await page.getByRole("button", { name: /^Go back to the previous model/ }).click();
  await button("Go back").click();
  await eventually(activeId).toBe(firstModel.id);
});

test("a replay is started, and its table shows the figures of each task", async (context) => {
  const { page, button, link } = await signIn(context);
  await link("Models").click();
  await button("Train a model").click();
  await page.getByRole("dialog").getByText("Settings", { exact: true }).click();
  await page.getByLabel("epochs").fill("1");
  await button("Only try these settings against the baselines").click();
  const table = page.getByRole("table").filter({ hasText: "NDCG@10 in the replay" });
  await table.waitFor({ timeout: 100_000 });
  const { jobs } = await api.ask("{ jobs(first: 1) { nodes { evaluation } } }");
  const figures = jobs.nodes[0].evaluation.tasks.map(({ results }) => {
    const { mean, margin } = results.find(({ name }) => name === "a fresh training").ndcg;
    return `${mean.toFixed(3)} ± ${margin.toFixed(3)}`;
  });
  const cells = table.getByRole("row", { name: /^a fresh training/ }).getByRole("cell");
  expect(await cells.allTextContents()).toEqual(figures);
  await expectAccessible(page);
});

test("a placement gets a pin, and a key is made and revoked", async (context) => {
  const { page, button, link, see, pick, titles } = await signIn(context);
  await api.upsertItems([{ id: "pinned", title: "Zither", attributes: { in_stock: true } }]);
  await link("Placements").click();
  await link("home").click();
  await button("Add pin").click();
  await pick("Item", "zither", "Zither");
  await button("Save").click();
  await see("Saved as version 2");
  await page.getByRole("main").getByRole("link", { name: "Try it" }).click();
  await eventually(async () => (await titles())[0]).toBe("Zither");
  expect(await page.getByText("new-this-week", { exact: true }).count()).toBeGreaterThan(0);

  await link("Keys").click();
  await button("New key").click();
  await page.getByLabel("Name").fill("shop");
  await page.getByLabel(/^RECOMMEND/).check();
  await button("Make the key").click();
  const shop = api.as(await page.getByLabel("Secret").inputValue());
  expect((await shop.recommend({})).ids).toHaveLength(10);
  await page.keyboard.press("Escape");
  await button("Revoke shop").click();
  await button("Revoke").click();
  await see("Revoked");
  expect(await shop.failure("{ viewer { name } }")).toMatch(/^UNAUTHENTICATED/);
});

test("a key without the scope cannot save, even if the page is made to try", async (context) => {
  const { secret } = await api.createKey(["READ"]);
  const { page, button, link, see, writeRule } = await signIn(context, { key: secret });
  await link("Constraint sets").click();
  await link("outdoors").click();
  await writeRule("price > 100");
  await see("would leave");
  await see("This key cannot save this set");
  expect(await button("Save").isDisabled()).toBe(true);
  await page.locator("form").evaluate((form) => form.requestSubmit());
  await page.getByRole("alert").waitFor();
  expect(await api.ask('{ constraintSet(id: "outdoors") { version } }')).toEqual({
    constraintSet: { version: 1 },
  });
});

test("an item's text stays text, only web addresses become links, and the item can be edited and blocked", async (context) => {
  const title = "<img src=x onerror=alert(1)>";
  const attributes = {
    image: "javascript:alert(2)",
    url: "javascript:alert(3)",
    manual: "https://shop.example/m",
    price: 5,
  };
  await api.upsertItems([
    { id: "odd", title, description: "<script>alert(4)</script>", attributes },
  ]);
  const { page, button, link, see } = await signIn(context);
  await link("Catalog").click();
  await page.getByLabel("Search").fill("onerror");
  await button("Open odd").click();
  const dialog = page.getByRole("dialog");
  await dialog.getByText(title).waitFor();
  expect(await dialog.getByRole("link").allTextContents()).toEqual([attributes.manual]);
  expect(
    await page.locator('img[src="x"], [src^="javascript"], [href^="javascript"]').count(),
  ).toBe(0);

  await button("Edit price").click();
  await page.getByLabel("Value").fill("7.5");
  await expectAccessible(page);
  await button("Save").click();
  await dialog.getByText("7.5").waitFor();
  await page.getByLabel(/^Reason/).fill("Recall");
  await button("Block").click();
  await see("Blocked since");
  expect((await api.ask('{ item(id: "odd") { attributes block { reason } } }')).item).toEqual({
    attributes: { ...attributes, price: 7.5 },
    block: { reason: "Recall" },
  });
});

test.for([
  ["light", 1280],
  ["dark", 375],
])(
  "no page has a serious accessibility fault or asks for a long list: %s, %i pixels wide",
  async ([colorScheme, width], context) => {
    const { requestId } = await api.recommend({ userId: "someone", placement: "product-page" });
    await api.recordEvents([{ userId: "someone", itemId: "odd", type: "click", requestId }]);
    const { page, link } = await signIn(context, { colorScheme, viewport: { width, height: 900 } });
    const lengths = [];
    const measure = (value) =>
      Array.isArray(value?.nodes)
        ? lengths.push(value.nodes.length)
        : Object.values(typeof value === "object" ? (value ?? {}) : {}).forEach(measure);
    page.on("response", (response) => response.json().then(measure, () => {}));
    await link("Overview").waitFor();
    for (const path of [
      "",
      "try",
      "sets",
      "sets/gifts",
      "placements",
      "placements/product-page",
      "catalog",
      "catalog/upload",
      "catalog/blocks",
      "models",
      "keys",
    ]) {
      const before = await page.title();
      await page.evaluate(`location.hash = "/${path}"`);
      if (path) await eventually(() => page.title()).not.toBe(before);
      await expectAccessible(page);
      const overflows = await page
        .locator("figure:has(> table)")
        .evaluateAll((all) => all.map((one) => one.scrollWidth - one.clientWidth));
      expect(Math.max(0, ...overflows), `A table is wider than /${path}`).toBe(0);
    }
    expect(Math.max(...lengths)).toBe(20);
  },
);
