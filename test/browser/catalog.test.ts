// The catalog can be kept.

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { expect, test } from "vitest";
import { expectAccessible } from "../support/browser.js";
import { temporaryFolder } from "../support/database.js";
import { eventually, signInTo, startShop } from "./console.js";

const { api, demo, itemOf } = await startShop();
const open = (context, path, options) => signInTo(api, context, { path, ...options });

test("an item is added, retitled, unlisted and deleted", async (context) => {
  await api.upsertSet("priced", { rule: "price > 0", enforced: true });
  const { page, button, type, see } = await open(context, "/catalog");
  await button("Add an item").click();
  await type("ID", demo.items[0].id);
  await type("Title", "Kazoo");
  await button("Add").click();
  await see("exists already. Choose another ID.");
  await type("ID", "kazoo");
  await button("Add").click();
  await see(/No list shows it. It fails this part of the rule of the enforced set/);

  await button("Edit the title").click();
  await type("Title", "Tin kazoo");
  await button("Save").click();
  await button("Unlist").click();
  await button("List again").waitFor();
  expect(await itemOf("kazoo")).toMatchObject({ title: "Tin kazoo", listed: false });
  await button("Delete kazoo").click();
  await button("Delete").click();
  await page.getByRole("dialog").first().waitFor({ state: "detached" });
  expect(await itemOf("kazoo")).toBeNull();
});

test("rows show price and stock, and a search takes a prefix and outlives a reload", async (context) => {
  await api.upsertItems([
    { id: "xy-100", title: "Xylophone", attributes: { price: 30, in_stock: true } },
    { id: "xy-100-s", parentId: "xy-100", attributes: { sale_price: 19.5, in_stock: false } },
    { id: "xy-100-l", parentId: "xy-100" },
  ]);
  const { page, field, type } = await open(context, "/catalog");
  const rows = async () =>
    (await page.locator("tbody tr").allInnerTexts()).map((row) => row.replace(/\s+/g, " ").trim());
  const product = "Xylophone xy-100 · 2 variants 19.50 to 30.00 1 of 2 in stock Open";
  for (const start of ["xylo", "xy-1"]) {
    await type("Search", start);
    await eventually(() => page.url()).toContain(`search=${start}`);
    await page.reload();
    expect(await field("Search").inputValue()).toBe(start);
    await eventually(rows).toEqual([product]);
  }
  await type("Search", "xy-100-s");
  await eventually(async () => (await rows())[0]).toBe(
    "Xylophone xy-100-s · a variant of Xylophone 19.50 Out of stock Open",
  );
});

test("an upload first says that one cell makes a column text, and that it has no titles", async (context) => {
  const path = join(temporaryFolder(), "costs.csv");
  writeFileSync(path, "id,cost\nu1,3\nu2,4.5\nu3,call us\n");
  const { page, button, type, see } = await open(context, "/catalog/upload");
  await page.getByLabel("Choose a file").setInputFiles(path);
  await see(/The column “cost” is read as text, since "call us" on line 4 is not a number/);
  await see("No column is a title");
  await page.getByText("Options", { exact: true }).click();
  await type("Type", "cost=number");
  await button("Preview").click();
  await see("1 bad row, left out");
});

test("an upload lists its bad and disagreeing rows first, offers them all, and takes the mended file", async (context) => {
  const path = join(temporaryFolder(), "kettles.csv");
  const write = (rows) =>
    writeFileSync(
      path,
      ["id,title,price", "k-1,Copper Kettle,12", ...rows].join("\n").concat("\n"),
    );
  write(["k-1,Copper Kettle,13", ...Array(150).fill(",No ID,1")]);
  const { page, button, field, see } = await open(context, "/catalog/upload");
  await field("Choose a file").setInputFiles(path);
  await see("The file has 1 item");
  const first = page.getByRole("region", { name: "How it is read" }).locator(".notice").first();
  expect(await first.textContent()).toMatch(
    /^150 bad rows.*Line 3: Line 2 has the same ID, and another price/,
  );
  await expectAccessible(page);
  const [file] = await Promise.all([
    page.waitForEvent("download"),
    button("Download all 151").click(),
  ]);
  const problems = parse(readFileSync(await file.path()), { bom: true, columns: true });
  expect(problems.map(({ Line, Outcome, Row }) => [Line, Outcome, Row])).toEqual([
    ["3", "Overruled", 'id "k-1", title "Copper Kettle", price "13"'],
    ...Array.from({ length: 150 }, (_, at) => [
      `${at + 4}`,
      "Left out",
      'title "No ID", price "1"',
    ]),
  ]);

  write(["k-2,Steel Kettle,9"]);
  await button("Import 1 item").click();
  await see("kettles.csv has changed since you chose it.");
  const [chooser] = await Promise.all([
    page.waitForEvent("filechooser"),
    field("Choose a file").click(),
  ]);
  await chooser.setFiles(path);
  await button("Import 2 items").click();
  await see("Imported 2 items");
  expect((await itemOf("k-2")).attributes).toEqual({ price: 9 });
});

test("an upload finds that a file holds events, goes on behind another page, and warns before a reload", async (context) => {
  const { page, button, link, field, see } = await open(context, "/catalog/upload");
  const buffer = Buffer.from(`Order ID,Customer ID,SKU,Quantity\n1,ann,${demo.items[0].id},2\n`);
  await field("Choose a file").setInputFiles({ name: "export.csv", mimeType: "text/csv", buffer });
  await see("The file has 1 event");
  expect(await field("It holds").inputValue()).toBe("events");

  const wouldWarn = () =>
    page.evaluate('!dispatchEvent(new Event("beforeunload", { cancelable: true }))');
  let release = null;
  const held = new Promise((resolve) => (release = resolve));
  await page.route("**/import/events*", (route) => held.then(() => route.continue()));
  expect(await wouldWarn()).toBe(false);
  await button("Import 1 event").click();
  await link("Overview").click();
  expect(await wouldWarn()).toBe(true);
  release();
  await page.goBack();
  await see("Imported 1 event");
  expect(await wouldWarn()).toBe(false);
});

test("every forced item can be seen by its title, and the focus stays when one is removed", async (context) => {
  const items = demo.items.filter(({ parentId }) => !parentId).slice(0, 130);
  await api.upsertSet("picks", { include: items.map(({ id }) => id) });
  const { page, button } = await open(context, "/sets/picks");
  const forced = page.getByRole("region", { name: "Forced in" });
  const shown = () => forced.getByRole("listitem").allTextContents();
  const titles = items.map(({ title }) => title);
  await eventually(shown).toEqual(titles.slice(0, 100));
  await button("Next", forced).click();
  await eventually(shown).toEqual(titles.slice(100));
  await forced
    .getByRole("button", { name: /^Remove/ })
    .last()
    .press("Enter");
  await eventually(shown).toEqual(titles.slice(100, -1));
  expect(await forced.evaluate((part) => part.contains(document.activeElement))).toBe(true);
});
