// The console speaks staff's words, and a change that is sent twice is no failure.

import { expect, test } from "vitest";
import { inStaffWords } from "../../console/src/api/words.js";
import { adminKey } from "../support/server.js";
import { eventually, signInTo, startShop } from "./console.js";

const { api, demo, placementOf, setOf } = await startShop();
const open = (context, path, options) => signInTo(api, context, { path, ...options });
const jargon =
  /espalier [a-z]|includeSeen|unblockItems|activateModel|was expected|Too (small|big)|\$input|--[a-z]/;

test.each([
  [
    "It was not activated: its NDCG@10 is lower. activateModel overrules this.",
    "It was not activated: its NDCG@10 is lower.",
  ],
  ["There are no items. Run: espalier import items FILE", "There are no items."],
  ["It has no figures. A file from espalier tokenizer avoids that.", "It has no figures."],
  [
    "At draft.placement.arms.1.pins.0.itemId: It cannot be empty.",
    "Arm 2, pin 1, item: It cannot be empty.",
  ],
  [
    "Either could be meant. Choose with --sheet.",
    "Either could be meant. Choose with the option “Sheet”.",
  ],
  ["Name it with --map id=COLUMN.", "Name it with the option “Which column is which”: id=COLUMN."],
])("%s", (message, text) => expect(inStaffWords(message).text).toBe(text));

test("a name that is taken and a value that is too long are told plainly", async (context) => {
  const { page, button, type, see, failures } = await open(context, "/new-placement");
  await type("ID", "home");
  await button("Save").click();
  await see('The placement "home" exists already. Choose another ID.');
  await type("ID", "other");
  await page.getByLabel("Market (optional)").fill("x".repeat(300));
  await button("Save").click();
  await see("Market: Give at most 256 characters.");
  expect((await failures()).join()).not.toMatch(jargon);
});

test("why an item is not shown comes with the control that changes it", async (context) => {
  const userId = demo.users[0].id;
  const [seen, blocked] = (await api.recommend({ userId })).ids;
  await api.block([blocked]);
  await api.recordEvents([{ userId, itemId: seen, type: "purchase" }]);
  const { page, button, link, type, see } = await open(context, `/try?user=${userId}&placement=`);
  async function askAbout(id, answer) {
    await type("Item", id);
    await page.keyboard.press("Enter");
    await see(answer);
    expect(await page.getByRole("main").textContent()).not.toMatch(jargon);
  }
  await askAbout(seen, "It has been seen.");
  await button("Show seen items").click();
  await page.getByText("It has been seen.").waitFor({ state: "detached" });
  await askAbout(blocked, "It is blocked.");
  await link("Open the item to unblock it").click();
  await button(`Unblock ${blocked}`).click();
  await button("Unblock").click();
  await button("Block").waitFor();
});

test("a mistake in a rule names its fix, in a set and in a placement", async (context) => {
  const { page, see, writeRule } = await open(context, "/new-set");
  for (const [rule, fix] of [
    ["price < $40", "column 9: Write an amount with no currency, as in 40."],
    ["price < 40€", "column 11: Write an amount with no currency"],
    ["price < 39,99", "Write 39.99."],
    ["price =< 40", 'Write "<=" in place of "=<".'],
    ["title LIKE '%tent%'", "Write CONTAINS"],
    ["brand = Aurelane", "write 'Aurelane'"],
    ["price under 40", "Write <, as in price < 40."],
  ]) {
    await writeRule(rule);
    await see(fix);
  }
  await page.evaluate('location.hash = "/placements/home"');
  await see("All placements");
  await writeRule("price < $40");
  await page.locator(".cm-lintRange-error", { hasText: "$40" }).waitFor();
  await see("Write an amount with no currency");
});

test("a double click and a lost answer make one change, and report no failure", async (context) => {
  const { page, button, link, type, see, writeRule, loseAnswers, failures } = await open(
    context,
    "/new-set",
  );
  await type("ID", "twice");
  await writeRule("price > 1");
  await see(/^\d+ items$/);
  loseAnswers("SaveSet", 1);
  await button("Save").dblclick();
  await link("Try this set").waitFor();
  expect((await setOf("twice")).version).toBe(1);

  // The console's own repeats are lost too, so the person tries again.
  await type("Description", "again");
  loseAnswers("SaveSet", 3);
  await button("Save").click();
  await see("The server does not answer.");
  await button("Save").click();
  await see("Saved as version 2");
  loseAnswers("RevertSet", 1);
  await button("Go back to version 1").click();
  await button("Go back").dblclick();
  await page.getByRole("dialog").waitFor({ state: "detached" });
  expect([(await setOf("twice")).version, await failures()]).toEqual([3, []]);
  loseAnswers("DeleteSet", 1);
  await button("Delete twice").click();
  await button("Delete").dblclick();
  await link("New set").waitFor();

  await page.evaluate('location.hash = "/new-placement"');
  await type("ID", "once");
  loseAnswers("SavePlacement", 1);
  await button("Save").dblclick();
  await see("For your storefront");
  expect(await placementOf("once")).toEqual({});

  await link("Models").click();
  await button("Train a model").click();
  loseAnswers("TrainModel", 1);
  await button("Train").dblclick();
  await button("Cancel").dblclick();
  await see("Canceled");
  expect([(await api.ask("{ jobs { totalCount } }")).jobs.totalCount, await failures()]).toEqual([
    1,
    [],
  ]);
});

test("a key's name is its own, and its secret works and can be copied though its first answer was lost", async (context) => {
  await api.createKey(["READ"], { name: "Storefront" });
  const { page, button, type, see, loseAnswers } = await open(context, "/keys", {
    permissions: ["clipboard-read"],
  });
  await button("New key").click();
  await page.getByLabel(/^RECOMMEND/).check();
  for (const [name, refusal] of [
    ["Admin", 'The history shows "Admin"'],
    ["storefront", 'Another key is named "storefront"'],
  ]) {
    await type("Name", name);
    await button("Make the key").click();
    await see(refusal);
  }
  await type("Name", "app");
  loseAnswers("CreateKey", 1);
  await button("Make the key").click();
  await button("Copy").click();
  const secret = await page.evaluate("navigator.clipboard.readText()");
  expect(await api.as(secret).ask("{ viewer { name } }")).toEqual({ viewer: { name: "app" } });
  const { nodes } = (await api.ask("{ apiKeys { nodes { name } } }")).apiKeys;
  expect(nodes.filter(({ name }) => name === "app")).toHaveLength(1);
});

test("the printed link works in an open tab, signed in or not, and leaves the address", async (context) => {
  const { secret } = await api.createKey(["READ"], { name: "reader" });
  const { page, button, see } = await open(context, "/sets", { key: secret });
  const follow = () => page.evaluate(`location.hash = "key=${adminKey}"`);
  await see("Key: reader");
  await follow();
  await see("Key: admin");
  await button("Sign out").click();
  await follow();
  await page.getByRole("heading", { name: "Try it" }).waitFor();
  await eventually(() => page.url()).toMatch(/#\/try\?/);
  await page.goBack();
  expect(page.url()).not.toContain(adminKey);
});
