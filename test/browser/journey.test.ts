// From an empty server to a measured experiment with the console alone: on PostgreSQL with two replicas
// and a worker, where each request goes to the other replica and is answered late.

import { stringify } from "csv-stringify/sync";
import { expect, test } from "vitest";
import { adminKey, startCommand, startServer } from "../../bench/server.js";
import { generateShop } from "../../src/demo/shop.js";
import { atEnd } from "../support/cleanups.js";
import { needPostgres, startPostgres } from "../support/postgres.js";
import { apiOf, clients } from "../support/server.js";
import { eventually, readersOf, signInTo } from "./console.js";

const demo = generateShop({ items: 120, users: 150 });
const products = demo.items.filter(({ parentId }) => !parentId);
const csv = (name, rows) => ({
  name,
  mimeType: "text/csv",
  buffer: Buffer.from(stringify(rows, { header: true })),
});
const catalog = csv(
  "products.csv",
  products.map(({ id, title, attributes: { price, tags } }, at) => ({
    SKU: id,
    Name: title,
    Price: price,
    Category: tags[0],
    "In stock": at % 10 === 0 ? "no" : "yes",
  })),
);
const orders = csv(
  "orders.csv",
  demo.events.map(({ userId, itemId, type, orderId, occurredAt }) => ({
    "Customer ID": userId,
    SKU: itemId,
    Event: type,
    "Order ID": orderId,
    Date: occurredAt.toISOString(),
  })),
);

test("a new shop is stocked, trained and measured", { timeout: 300_000 }, async (context) => {
  needPostgres(context);
  const settings = { DATABASE_URL: startPostgres() };
  const servers = await Promise.all([0, 1].map(() => startServer(["serve"], settings)));
  atEnd(() => Promise.all(servers.map(({ kill }) => kill())));
  const origins = servers.map(({ origin }) => origin);
  const url = `${origins[0]}/graphql`;
  const as = (key) => apiOf(clients["graphql-request"](url, key));
  const open = (path) => signInTo({ url }, context, { key: adminKey, path, origins, delayMs: 60 });
  const { page, button, link, field, group, type, see, writeRule, failures } = await open();

  for (const [file, step] of [
    [catalog, "The shop has no items yet."],
    [orders, "The shop has no orders"],
  ]) {
    await see(step);
    await link("Upload a file").click();
    await field("Choose a file").setInputFiles(file);
    await page.getByRole("button", { name: /^Import \d/ }).click();
    await link("See what comes next.").click();
  }
  await link("Train one").click();
  await button("Train a model").click();
  await page.getByRole("dialog").getByText("Settings", { exact: true }).click();
  await type("epochs", "4");
  await button("Train").click();
  await see("Waiting");
  await link("Overview").click();
  await see("no worker is running");
  const worker = startCommand(["worker"], settings);
  atEnd(() => worker.kill());

  await link("Constraint sets").click();
  await link("New set").click();
  await type("ID", "in-stock");
  await writeRule("in_stock");
  await page.getByLabel("Enforced").check();
  await button("Save").click();
  await link("Try this set").waitFor();
  await link("Overview").click();
  await link("Make a placement for your storefront").click({ timeout: 120_000 });

  await type("ID", "home");
  for (const [at, name] of ["model", "best-sellers"].entries()) {
    await button("Add arm").click();
    await type("Name", name, group(`arm ${at + 1}`));
    await type("Weight", "0.5", group(`arm ${at + 1}`));
  }
  await group("arm 2").getByText("What this arm does differently").click();
  await field("Serves", group("arm 2")).selectOption("Best sellers");
  await button("Save").click();
  await see("No user has had a list from it.");

  const colleague = await open("/placements/home");
  await colleague.type("Description", "The home page");
  await field("Market (optional)").first().pressSequentially("de");
  await colleague.button("Save").click();
  await colleague.see("Saved as version 2");
  await button("Save").click();
  await button("Go on with these").click();
  await button("Save").click();
  await see("Saved as version 3");

  await link("Keys").click();
  await button("New key").click();
  await type("Name", "storefront");
  for (const scope of [/^RECOMMEND/, /^RECORD_EVENTS/]) await page.getByLabel(scope).check();
  await button("Make the key").click();
  const storefront = as(await field("Secret").inputValue());
  await button("Close").click();

  // The storefront's part. Its shoppers click only in one arm.
  for (const { id: userId } of demo.users) {
    const { arm, requestId, ids } = await storefront.recommend({ userId, placement: "home" });
    if (arm === "model")
      await storefront.recordEvents([{ userId, itemId: ids[0], type: "click", requestId }]);
  }
  await link("Placements").click();
  await link("home").click();
  await eventually(async () => {
    await page.evaluate('dispatchEvent(new Event("focus"))');
    return page.getByRole("main").textContent();
  }).toMatch(/“model” wins/);
  await button("Keep this arm: the arm “model”").click();
  await button("Keep").click();
  await see("“model” was kept.");
  expect(await failures()).toEqual([]);
  expect(await readersOf(as(adminKey)).placementOf("home")).toEqual({
    description: "The home page",
    options: { market: "de" },
  });
});
