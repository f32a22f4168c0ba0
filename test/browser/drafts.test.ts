// No work is lost, and a change can be seen before it is live.

import { expect, test } from "vitest";
import { expectAccessible } from "../support/browser.js";
import { eventually, signInTo, startShop } from "./console.js";

const { api, demo, placementOf, setOf } = await startShop();
const open = (context, path, options) => signInTo(api, context, { path, ...options });
const products = demo.items.filter(({ parentId }) => !parentId);

test("a draft outlives leaving, Try it, a reload and going back to a version", async (context) => {
  for (const description of ["one", "two"]) await api.upsertPlacement("kept", { description });
  const { page, button, link, field, type, see } = await open(context, "/placements/kept");
  const market = () => field("Market (optional)").inputValue();
  await type("Market (optional)", "de");
  await page.getByRole("main").getByRole("link", { name: "Try it" }).click();
  await see("This list is as saved.");
  await link("Catalog").click();
  await page.getByRole("region", { name: "Not saved yet" }).getByText("Placement kept").click();
  expect(await market()).toBe("de");
  const [asking] = await Promise.all([page.waitForEvent("dialog"), page.reload()]);
  expect([asking.type(), await market()]).toEqual(["beforeunload", "de"]);

  await button("Go back to version 1").click();
  await button("Go back").click();
  await button("Go on with these").click();
  await button("Save").click();
  await see("Saved as version 4");
  expect(await placementOf("kept")).toEqual({ description: "one", options: { market: "de" } });
  expect(await page.getByText("Not saved yet").count()).toBe(0);
});

test("a dialog asks before it drops what was typed", async (context) => {
  const [id, parentId] = ["small-one", products[1].id];
  await api.upsertItems([{ id, parentId }]);
  const { page, button, field, type } = await open(context, "/sets");
  await page.getByRole("navigation").waitFor();
  await page.evaluate(`location.hash = "/catalog?item=${parentId}"`);
  await button("Edit the title").click();
  await type("Title", "Half a title");
  await page.keyboard.press("Escape");
  await button("Keep editing").click();
  for (let count = 0; count < 4; count++) await page.keyboard.press("Escape");
  await button(id).click();
  await button("Keep editing").click();
  await page.evaluate("history.back()");
  await button("Keep editing").click();
  expect(await field("Title").inputValue()).toBe("Half a title");
  await button("Close").click();
  await button("Discard it").click();
  await page.getByRole("dialog").waitFor({ state: "detached" });
});

test("what is being saved can no longer be cancelled or discarded", async (context) => {
  await api.upsertSet("sending", { rule: "price > 0" });
  const { page, network, button, type, see } = await open(context, "/sets/sending");
  await type("Description", "sent");
  network.delayMs = 600;
  await button("Save").click();
  expect(await button("Discard changes").isDisabled()).toBe(true);
  await see("Saved as version 2");

  await page.evaluate('location.hash = "/keys"');
  await button("New key").click();
  await type("Name", "late");
  await page.getByLabel(/^RECOMMEND/).check();
  await button("Make the key").click();
  await page.keyboard.press("Escape");
  expect(await button("Discard it").count()).toBe(0);
  await page.getByLabel("Secret").waitFor();
});

test("forcing the last member out of an enforced set asks first", async (context) => {
  const { id } = products[0];
  await api.upsertSet("lone", { rule: `id = '${id}'`, enforced: true });
  context.onTestFinished(() => api.deleteSet("lone"));
  const { page, button, type, see } = await open(context, "/sets/lone");
  await type("Force an item out", id);
  await page.keyboard.press("Enter");
  await see("every list in the shop would be empty");
  expect((await setOf("lone")).excluded).toEqual([]);
  await button("Take it out anyway").click();
  await eventually(async () => (await setOf("lone")).excluded).toEqual([id]);
});

test("a colleague's new weights show as their version, and not as a warning about mine", async (context) => {
  const armsOf = (weight) => [
    { name: "a", weight },
    { name: "b", weight: 1, serves: "BEST_SELLERS" },
  ];
  await api.upsertPlacement("raced", { arms: armsOf(1) });
  const { page, button, type } = await open(context, "/placements/raced");
  await type("Description", "mine");
  await api.upsertPlacement("raced", { arms: armsOf(3) });
  await page.keyboard.press("Enter");
  await button("Go on with these").waitFor();
  expect(await page.getByText(/ends the running experiment/).count()).toBe(0);
});

test("with two tabs, both versions are shown part by part, and a colleague's Enforced stays", async (context) => {
  await api.upsertSet("shared", { rule: "price > 0", description: "old" });
  const [mine, theirs] = [await open(context, "/sets/shared"), await open(context, "/sets/shared")];
  await mine.writeRule("price > 1");
  await mine.type("Description", "mine");
  await theirs.type("Description", "theirs");
  await theirs.page.getByLabel("Enforced").check();
  await theirs.button("Save").click();
  await theirs.see("Saved as version 2");

  await mine.button("Save").click();
  await mine.see("Version 2 was saved while you were editing");
  const rows = await mine.page
    .getByRole("figure", { name: "Both versions" })
    .locator("tbody tr")
    .allInnerTexts();
  expect(rows.map((row) => row.replace(/\s+/g, " ").trim())).toEqual([
    "Rule price > 1 price > 0",
    "Description You both changed it. mine theirs",
    "Enforced No Yes",
  ]);
  await expectAccessible(mine.page);
  await mine.field("Description: theirs").check();
  await mine.button("Go on with these").click();
  expect(await mine.page.getByLabel("Enforced").isChecked()).toBe(true);
  await mine.button("Save").click();
  await mine.see("Saved as version 3");
  expect(await setOf("shared")).toMatchObject({
    rule: "price > 1",
    description: "theirs",
    enforced: true,
  });
  await api.deleteSet("shared");
});

test("after a conflict, a placement is saved as the form shows it", async (context) => {
  await api.upsertPlacement("mixed", {});
  const { button, field, type, see, comeBack } = await open(context, "/placements/mixed");
  await type("Description", "mine");
  await api.upsertPlacement("mixed", { caps: [{ attribute: "brand", most: 1 }] });
  await comeBack();
  await see("At most 1 with one brand");
  await field("Caps: yours").check();
  await button("Go on with these").click();
  await button("Save").click();
  await see("Saved as version 3");
  expect(await placementOf("mixed")).toEqual({ description: "mine" });
});

test("a draft of a set that a colleague deleted can still be saved", async (context) => {
  await api.upsertSet("fleeting", { rule: "price > 0" });
  const { button, type, see, comeBack } = await open(context, "/sets/fleeting");
  await type("Description", "still wanted");
  await api.deleteSet("fleeting");
  await comeBack();
  await see("This set has been deleted.");
  await button("Save").click();
  await eventually(() => setOf("fleeting")).toMatchObject({
    rule: "price > 0",
    description: "still wanted",
  });
});

test("going back names the forced items that it drops, and warns if it would empty every list", async (context) => {
  await api.upsertSet("law", { rule: "price < 0", enforced: true });
  await api.upsertSet("law", { rule: "price > 0", exclude: [products[1].id] });
  const { page, button, see } = await open(context, "/sets/law");
  await see("Items forced out");
  await button("Go back to version 1").click();
  await see(`No longer forced out: ${products[1].title}`);
  await see("every list in the shop would be empty");
  await page.getByRole("row", { name: "Rule price > 0 price < 0" }).waitFor();
  await button("Go back anyway").waitFor();
  await button("Cancel").click();
  expect((await setOf("law")).version).toBe(2);
  await api.deleteSet("law");
});

test("a category is boosted with no set, and the lists beside the form show what moves", async (context) => {
  await api.upsertPlacement("moving", {});
  const userId = demo.users[3].id;
  const { page, button, field, type, see, titles } = await open(context, "/placements/moving");
  const served = async (first) => (await api.recommend({ userId, placement: "moving", first })).ids;
  const titled = (ids) => ids.map((id) => products.find((item) => item.id === id).title);
  await type("User", userId);
  await page.keyboard.press("Enter");
  const before = await served(20);
  await eventually(() => titles("As saved")).toEqual(titled(before.slice(0, 10)));
  const [tag] = products.find(({ id }) => id === before[14]).attributes.tags;
  await button("Add boost").click();
  await field("Attribute").selectOption("tags");
  await type("Value", tag);
  await type("Factor", "10");
  await see(/\d+ items? new, \d+ out, \d+ moved/);
  const list = page.getByRole("list", { name: "With your changes" });
  await list
    .getByRole("listitem")
    .filter({ hasText: titled([before[14]])[0] })
    .getByText("New")
    .first()
    .waitFor();
  await expectAccessible(page);
  const drafted = await titles("With your changes");
  await button("Save").click();
  await see("Saved as version 2");
  expect(await placementOf("moving")).toEqual({
    boosts: [{ rule: `tags = '${tag}'`, factor: 10 }],
  });
  expect(titled(await served(10))).toEqual(drafted);
});

test("a pin that cannot show and a value that no item has hold a save back once", async (context) => {
  await api.upsertItems([
    { id: "recalled", title: "Recalled", attributes: { in_stock: true, brand: "Aurelane" } },
  ]);
  await api.block(["recalled"]);
  await api.upsertPlacement("doubted", {});
  const { page, network, button, type, see, writeRule } = await open(
    context,
    "/placements/doubted",
  );
  await button("Add pin").click();
  await type("Item", "recalled");
  await page.keyboard.press("Enter");
  await see('The pin of "recalled" at position 1 cannot show. It is blocked.');
  network.delayMs = 400;
  await writeRule("brand != 'aurelane'");
  await button("Save anyway").dblclick();
  await see("Not saved yet. Read the warning");
  await see("No item has brand = 'aurelane'. Did you mean 'Aurelane'?");
  expect(await placementOf("doubted")).toEqual({});
  await button("Save anyway").click();
  await see("Saved as version 2");

  network.delayMs = 0;
  await page.evaluate('location.hash = "/new-set"');
  await see("New set");
  await writeRule("brand IN ('Aurelan')");
  await see("Did you mean 'Aurelane'?");
});

test("with a key that may only read, Try has every kind of list, keeps its shopper, and is fresh on return", async (context) => {
  const { secret } = await api.createKey(["READ"]);
  const { userId, itemId } = demo.events.find(({ type, userId }) => type === "purchase" && userId);
  const { page, field, type, titles, comeBack } = await open(context, "/try?placement=", {
    key: secret,
  });
  const enter = async (label, text) => {
    await type(label, text);
    await page.keyboard.press("Enter");
  };
  async function expectList(query) {
    const answer = await api.ask(`{ ${query.replace("@", `userId: "${userId}", preview: true`)} }`);
    const expected = JSON.stringify(answer).match(/(?<="title":")[^"]+/g);
    await eventually(() => titles()).toEqual(expected);
  }
  const nodes = "{ nodes { title } }";
  await enter("User", userId);
  await expectList(`recommendations(@) ${nodes}`);
  await field("Kind of list").selectOption("Bought together");
  await enter("In the cart", itemId);
  await expectList(`boughtTogether(itemIds: ["${itemId}"], @) ${nodes}`);
  for (const [kind, query] of [
    ["Similar items", `item(id: "${itemId}") { similar(@) ${nodes} }`],
    ["Buy again", `buyAgain(@) ${nodes}`],
    ["Popular", `popular(@) ${nodes}`],
  ]) {
    await field("Kind of list").selectOption(kind);
    await expectList(query);
  }
  await field("Kind of list").selectOption("Given items, sorted");
  const [other] = (await api.recommend({ userId })).ids;
  await enter("Items to sort", other);
  await expectList(`rank(itemIds: ["${itemId}", "${other}"], @) ${nodes}`);
  await field("Kind of list").selectOption("Search");
  await type("Searches for", "tent");
  const searching = `search(text: "tent", @) ${nodes}`;
  await expectList(searching);

  await eventually(() => page.url()).toContain("text=tent");
  const colleague = await open(context, new URL(page.url()).hash.slice(1));
  await eventually(() => colleague.titles()).toEqual(await titles());
  expect(await colleague.field("User").inputValue()).toBe(userId);

  const { search } = await api.ask(
    `{ search(text: "tent", userId: "${userId}") { nodes { id } } }`,
  );
  await api.block([search.nodes[0].id]);
  await comeBack();
  await expectList(searching);
});
