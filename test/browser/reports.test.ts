// Earnings and experiments in the console, on the demo's month of traffic.

import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { generateShop } from "../../src/demo/shop.js";
import { stockShop } from "../../src/demo/stock.js";
import { playTraffic } from "../../src/demo/traffic.js";
import { expectAccessible } from "../support/browser.js";
import { temporaryDatabase } from "../support/database.js";
import { startServer } from "../support/server.js";
import { eventually, signInTo } from "./console.js";

const db = await temporaryDatabase();
const demo = generateShop({ items: 200, users: 300 });
await stockShop(db, demo);
await playTraffic(db, demo);
const api = await startServer(db);
const money = (value) => value.toLocaleString("en", { minimumFractionDigits: 2 });
const experimentsOf = async (id) =>
  (await api.ask(`{ placement(id: "${id}") { experiments { kept } } }`)).placement.experiments;

test("the overview shows the revenue, and saves the table of items", async (context) => {
  const { earnings } = await api.ask(
    "{ earnings { total { revenue } items(first: 1) { title revenue } csv(table: ITEMS) } }",
  );
  expect(earnings.total.revenue).toBeGreaterThan(1_000);
  const { page, button, see } = await signInTo(api, context);
  await see(money(earnings.total.revenue));
  await page.getByLabel("Earnings by", { exact: true }).selectOption("Item");
  const [best] = earnings.items;
  await page.getByRole("row", { name: best.title }).getByText(money(best.revenue)).waitFor();
  const [file] = await Promise.all([
    page.waitForEvent("download"),
    button("Download as CSV").click(),
  ]);
  expect(readFileSync(await file.path(), "utf8")).toBe(`\uFEFF${earnings.csv}`);

  await button("Change how reports count").click();
  await page.getByLabel("Days from a click").fill("14");
  await button("Save").click();
  await see("within 14 days");
});

test.for([
  ["light", 1280],
  ["dark", 375],
])(
  "an ended experiment stays readable: %s, %i pixels wide",
  async ([colorScheme, width], context) => {
    const viewport = { width, height: 900 };
    const { page, link, see } = await signInTo(api, context, { colorScheme, viewport });
    await link("home").waitFor();
    await expectAccessible(page);
    await link("home").click();
    await see("“personal” was kept.");
    const { placement } = await api.ask(
      '{ placement(id: "home") { report { verdicts { leader } } } }',
    );
    await see(new RegExp(`Clicks: .*“${placement.report.verdicts[0].leader}” (wins|is ahead)`));
    expect(await page.locator(".chart polygon").count()).toBe(3 * 2);
    expect(await page.getByText("Keep this arm").count()).toBe(0);
    await expectAccessible(page);
  },
);

test("only a real change to the arms ends an experiment, after a warning, and an arm can be kept", async (context) => {
  const boosts = [{ constraintSet: "gifts", factor: 3 }];
  const arms = ["a", "b"].map((name) => ({ name, weight: 1 }));
  await api.upsertPlacement("cart", { boosts, arms });
  const { page, button, link, see } = await signInTo(api, context);
  await link("Placements").click();
  await link("cart").click();
  const second = page.getByRole("group", { name: "arm 2" });
  await second.getByLabel("Name").press("x");
  await see("This change ends the running experiment");
  await second.getByLabel("Name").press("Backspace");
  await button("Save").click();
  await see("Saved as version");
  expect(await experimentsOf("cart")).toHaveLength(1);

  await second.getByText("What this arm does differently").click();
  await second.getByLabel("No boosts in this arm").check();
  await button("Save, and end the experiment").click();
  await eventually(() => experimentsOf("cart")).toHaveLength(2);
  await button("Go back to version 1").click();
  await page.getByRole("dialog").getByText("ends the running experiment").waitFor();
  await page.keyboard.press("Escape");

  await button("Keep this arm: the arm “b”").click();
  await button("Keep").click();
  await see("“b” was kept.");
  expect(await api.ask('{ placement(id: "cart") { arms { name } boosts { factor } } }')).toEqual({
    placement: { arms: [], boosts: [] },
  });
  await page.getByLabel("Started on").selectOption({ index: 1 });
  await see("A change to its arms ended it.");
});

test("a draft's list is shown before it is saved, to a key that may only read", async (context) => {
  const { secret } = await api.createKey(["READ"]);
  const { page, link, see, writeRule, titles } = await signInTo(api, context, { key: secret });
  const tents = async () => (await titles("With your changes")).map((title) => /Tent/.test(title));
  await link("home").click();
  await writeRule("tags = 'tent'");
  await eventually(async () => new Set(await tents())).toEqual(new Set([true]));
  await page.getByLabel("Serves").selectOption("NOTHING");
  await see("This shopper is held out");

  await link("Constraint sets").click();
  await link("gifts").click();
  await writeRule("tags = 'tent'");
  await eventually(async () => new Set(await tents())).toEqual(new Set([true]));
});
