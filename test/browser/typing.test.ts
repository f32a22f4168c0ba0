// What is typed is what is saved.

import { expect, test } from "vitest";
import { readNumber } from "../../console/src/ui/numbers.js";
import { eventually, signInTo, startShop } from "./console.js";

const { api, demo, itemOf, placementOf, setOf } = await startShop();
const open = (context, path, options) => signInTo(api, context, { path, ...options });
const inStock = { in_stock: true, price: 5 };

test.each([
  ["0.05", 0.05],
  ["12,50", 12.5],
  [" ,5 ", 0.5],
  ["0,125", 0.125],
  ["1.234,50", 1234.5],
  ["1,234.50", 1234.5],
  ["1 234", 1234],
  ["1,234", "Write 1234 or 1.234, whichever you mean."],
  ["5%", "Write only a number, such as 12.5."],
  ["0x10", "Write only a number, such as 12.5."],
  ["1,2,3", "Write only a number, such as 12.5."],
])('"%s" is read as %j', (text, expected) => {
  const { value, mistake } = readNumber(text);
  expect(value ?? mistake).toBe(expected);
});

test("numbers that are typed key by key are saved as typed, also after an earlier row has gone", async (context) => {
  const arms = ["gone", "few", "most"].map((name) => ({ name, weight: 1 }));
  await api.upsertPlacement("numbers", { arms, boosts: [{ constraintSet: "gifts", factor: 2 }] });
  const { page, button, group, type, see } = await open(context, "/placements/numbers");
  await type("Weight", "0.05", group("arm 2"));
  await type("Weight", "0,95", group("arm 3"));
  await type("Factor", "1.05");
  await button("Remove arm 1").press("Enter");
  expect(await page.evaluate("document.activeElement.textContent")).toContain("Add arm");
  await group("arm 1").getByText("5% of users", { exact: true }).waitFor();
  await button("Save, and end the experiment").click();
  await see("Saved as version 2");
  expect(await placementOf("numbers")).toEqual({
    boosts: [{ constraintSet: "gifts", factor: 1.05 }],
    arms: [
      { name: "few", weight: 0.05 },
      { name: "most", weight: 0.95 },
    ],
  });
});

test("a price with a comma is a price, and one that may mean two things is asked about", async (context) => {
  await api.upsertItems([{ id: "comma", title: "Comma", attributes: inStock }]);
  const { button, type, see } = await open(context, "/catalog?item=comma");
  await button("Edit price").click();
  await type("Value", "1,250");
  await button("Save").click();
  await see("Nothing was sent. Value: Write 1250 or 1.250");
  await type("Value", "12,50");
  await button("Save").click();
  await eventually(async () => (await itemOf("comma")).attributes.price).toBe(12.5);
});

test("on a slow server, an ID that is entered or only typed is saved, and an unknown one stops the save", async (context) => {
  const { page, button, field, type, see } = await open(context, "/new-placement", {
    delayMs: 300,
  });
  await type("ID", "picked");
  await type("Inside the sets", "gifts");
  await page.keyboard.press("Enter");
  await page.keyboard.insertText("outdoors");
  await page.keyboard.press("Enter");
  await type("Inside the sets", "no such set");
  await button("Save").click();
  await see(/Nothing was sent. Inside the sets: “no such set”: No set matches/);
  expect(await placementOf("picked")).toBeUndefined();

  await field("Inside the sets").fill("");
  await api.upsertItems([{ id: "gift-1", title: "Gift", attributes: inStock }]);
  await api.updateSet("outdoors", { include: ["gift-1"] });
  await button("Add pin").click();
  await type("Item", "gift-1");
  await button("Save").click();
  await eventually(() => placementOf("picked")).toEqual({
    where: { constraintSets: ["gifts", "outdoors"] },
    pins: [{ itemId: "gift-1", position: 1 }],
  });
});

test("Down and Enter take nothing from the menu of an earlier text", async (context) => {
  const [wanted] = demo.items.filter(({ title }) => title && !/Tent/.test(title));
  const { page, network, type } = await open(context, "/sets/new-this-week");
  await type("Force an item out", "tent");
  await page.getByRole("option", { name: /Tent/ }).first().waitFor();
  network.delayMs = 400;
  await type("Force an item out", wanted.id);
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await eventually(async () => (await setOf("new-this-week")).excluded).toEqual([wanted.id]);
});

test("an attribute that is added has the type that other items give it, however slow the server", async (context) => {
  await api.upsertItems([
    { id: "bare", title: "Bare" },
    { id: "coded", title: "Coded", attributes: { zip: "A1" } },
  ]);
  const { page, button, type, see, network } = await open(context, "/catalog?item=bare");
  network.delayMs = 200;
  for (const [name, value] of [
    ["Price", "19,90"],
    ["zip", "12345"],
    ["weight_kg", "2.5"],
  ]) {
    await button("Add an attribute").click();
    await type("Name", name);
    await type("Value", value);
    await page.keyboard.press("Enter");
  }
  await button("Add an attribute").click();
  await type("Name", "ZIP");
  await type("Value", "99");
  await page.keyboard.press("Enter");
  await see(/Nothing was sent.*This item has zip already: 12345/);
  expect((await itemOf("bare")).attributes).toEqual({ price: 19.9, zip: "12345", weight_kg: 2.5 });
  expect(await api.matches({ rule: "price = 19.9" })).toContain("bare");
});

test("text that is typed while a save is under way stays, and is not called saved", async (context) => {
  await api.upsertPlacement("flight", {});
  const { page, network, button, field, type, see } = await open(context, "/placements/flight");
  await type("Description", "first");
  network.delayMs = 500;
  const sending = page.waitForRequest((request) => request.postData()?.includes("SavePlacement"));
  await page.keyboard.press("Enter");
  await sending;
  await page.keyboard.type(" and second");
  await see("Your latest changes are not saved. Version 2 has the earlier ones.");
  expect(await placementOf("flight")).toEqual({ description: "first" });
  expect(await field("Description").inputValue()).toBe("first and second");
  network.delayMs = 0;
  await button("Save").click();
  await see("Saved as version 3");
  expect(await placementOf("flight")).toEqual({ description: "first and second" });
});

test("Save opens a collapsed arm that is invalid, and says what is wrong there", async (context) => {
  await api.upsertPlacement("folded", { arms: [{ name: "only", weight: 1 }] });
  const { page, button, group, field, see } = await open(context, "/placements/folded");
  const toggle = () => page.getByText("What this arm does differently").click();
  await toggle();
  await button("Add cap", group("arm 1")).click();
  await toggle();
  await button("Save").click();
  await see("Nothing was sent. Arm 1, cap 1, Attribute: Fill this in.");
  expect(await field("Attribute").isVisible()).toBe(true);
});

test("saving a price does not bring back an item that was deleted meanwhile", async (context) => {
  await api.upsertItems([{ id: "doomed", title: "Doomed", attributes: inStock }]);
  const { button, type, see } = await open(context, "/catalog?item=doomed");
  await button("Edit price").click();
  await type("Value", "9");
  await api.deleteItems(["doomed"]);
  await button("Save").click();
  await see("This item has been deleted");
  expect(await itemOf("doomed")).toBeNull();
});

test("a product's stock can be set for the variants that have their own", async (context) => {
  await api.upsertItems([
    { id: "coat", title: "Coat", attributes: inStock },
    ...["s", "m"].map((size) => ({
      id: `coat-${size}`,
      parentId: "coat",
      attributes: { in_stock: true },
    })),
  ]);
  const { button, field, see } = await open(context, "/catalog?item=coat");
  await button("Edit in_stock").click();
  await field("Value").selectOption("No");
  await button("Save").click();
  await see("Not saved yet. 2 variants of this product have their own in_stock");
  await field("Change it for").selectOption("The product and those variants");
  await button("Save").click();
  await eventually(() =>
    api.matches({ rule: "id IN ('coat', 'coat-s', 'coat-m') AND in_stock" }),
  ).toEqual([]);
});
