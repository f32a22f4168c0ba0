// Stores a small shop as this version writes it, for the test that every later version must pass.
// Usage: npx tsx scripts/keep-release.ts test/released/NAME. What is kept is never written again.

import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { brotliCompressSync, constants } from "node:zlib";
import { create } from "tar";
import { startCommand, startServer } from "../bench/server.js";
import { generateShop } from "../src/demo/shop.js";

const kept = process.argv[2];
mkdirSync(kept);
const scratch = mkdtempSync(join(tmpdir(), "espalier-keep-"));
const settings = { ESPALIER_DATA: join(scratch, "data") };
const run = (...args: string[]): Promise<unknown> => startCommand(args, settings).finish();
const { items, users, events } = generateShop({
  items: 60,
  users: 40,
  now: new Date("2026-01-01"),
});
const [userId, itemId] = [users[0].id, items[0].id];
const server = await startServer(["serve"], settings);
const { key } = await server.ask<{ key: { secret: string } }>(
  `mutation ($items: [ItemInput!]!, $users: [UserInput!]!, $events: [EventInput!]!) {
    upsertItems(items: $items) { userErrors { message } }
    upsertUsers(users: $users) { userErrors { message } }
    recordEvents(events: $events) { userErrors { message } }
    first: upsertConstraintSet(id: "cheap", input: { rule: "price < 50" }) { userErrors { message } }
    second: upsertConstraintSet(id: "cheap", input: { rule: "price < 90", include: ["${itemId}"] }) { userErrors { message } }
    blockItems(ids: ["${items[1].id}"], reason: "Recalled") { userErrors { message } }
    upsertPlacement(id: "home", input: {
      quotas: [{ constraintSet: "cheap", count: 5 }], caps: [{ attribute: "brand", most: 2 }]
      arms: [{ name: "a", weight: 1 }, { name: "b", weight: 1, pins: [{ itemId: "${itemId}", position: 1 }] }]
    }) { userErrors { message } }
    setEventType(name: "purchase", input: { weight: 3 }) { userErrors { message } }
    setAttributePrivacy(name: "price", private: true) { userErrors { message } }
    deleteUser(id: "${users[1].id}") { userErrors { message } }
    order: recordEvents(events: [
      { userId: "guest", itemId: "${itemId}", type: "purchase", orderId: "1", quantity: 2, value: 30, market: "de" }
      { userId: "guest", itemId: "${itemId}", type: "refund", orderId: "1", value: 15 }
      { itemId: "${itemId}", type: "purchase", orderId: "2" }
      { userId: "guest", itemId: "${itemId}", type: "share" }
    ]) { userErrors { message } }
    mergeUsers(from: "guest", into: "${userId}") { userErrors { message } }
    key: createApiKey(input: { name: "reader", scopes: [READ, RECOMMEND] }) { secret }
  }`,
  {
    items: [...items, { id: "größe-M", parentId: itemId, attributes: { stock: { de: 2 } } }],
    users,
    // Enough for this user to have a summary.
    events: [...events, ...Array(450).fill({ userId, itemId: items[2].id, type: "view" })],
  },
);
const today = new Date().toISOString().slice(0, 10);
await playExperiment();
for (const choice of [
  "nova-bert width=8",
  "diffrec hidden=8",
  "diffrec hidden=8 latent=true latentWidth=8",
  "gpt4rec width=8",
  "generative width=8 contentWidth=8 tokenizer=rq-vae tokenizerSteps=20",
  "generative width=8 contentWidth=8",
]) {
  const [kind, ...given] = choice.split(" ");
  await run("train", "--kind", kind, ...[...given, "epochs=2"].flatMap((one) => ["--set", one]));
}

const { models } = await server.ask<{ models: { nodes: { id: string }[] } }>(
  "{ models { nodes { id } } }",
);
const listOf = (more: string): string =>
  `recommendations(userId: "${userId}", first: 5, ${more}) { arm nodes { id } }`;
const query = `{
  items(first: 100) { nodes { id title description attributes createdAt block { reason } variants { nodes { id attributes } } } }
  users { nodes { id attributes events { nodes { itemId type orderId quantity market value valueIsMoney occurredAt } } } }
  constraintSet(id: "cheap") { size history { nodes { version rule included author } } }
  placement(id: "home") { history { nodes { definition } } }
  attributes { nodes { name private types } }
  eventTypes { name weight }
  reportSettings { attributionDays }
  earnings(from: "${today}", to: "${today}") { total { clicks conversions revenue } items { itemId revenue } }
  cart: placement(id: "cart") { experiments { kept report { arms { arm users requests revenue revenuePerUser { value } } } } }
  guest: recommendations(userId: "guest", first: 5) { nodes { id } }
  status { events unknownEventTypes }
  models { nodes { id kind active lossCurve { loss } } }
  home: ${listOf('placement: "home"')}
  ${models.nodes.map(({ id }, at) => `model${at}: ${listOf(`options: { model: "${id}" }`)}`).join(" ")}
}`;
const data = await server.ask(query);
await server.stop();
await run("export", join(scratch, "export"));
writeFileSync(join(scratch, "answer.json"), JSON.stringify({ key: key.secret, query, data }));

const file = `${scratch}.tar`;
await create({ file, cwd: scratch, portable: true }, ["data", "export", "answer.json"]);
const params = { [constants.BROTLI_PARAM_LGWIN]: 24, [constants.BROTLI_PARAM_QUALITY]: 9 };
writeFileSync(join(kept, "shop.tar.br"), brotliCompressSync(readFileSync(file), { params }));
for (const path of [scratch, file]) rmSync(path, { recursive: true });

/** Each of some users clicks on a list, and buys the item at a till that names none. */
async function playExperiment(): Promise<void> {
  await server.ask(`mutation {
    setReportSettings(input: { attributionDays: 14 }) { userErrors { message } }
    upsertPlacement(id: "cart", input: {
      arms: [{ name: "a", weight: 1 }, { name: "b", weight: 1, serves: BEST_SELLERS }]
    }) { userErrors { message } }
  }`);
  for (const { id } of users.slice(2, 10)) {
    const { list } = await server.ask<{ list: { requestId: string; nodes: { id: string }[] } }>(
      `{ list: recommendations(userId: "${id}", placement: "cart") { requestId nodes { id } } }`,
    );
    const line = `userId: "${id}", itemId: "${list.nodes[0].id}"`;
    await server.ask(`mutation { recordEvents(events: [
      { ${line}, type: "view", requestId: "${list.requestId}" }, { ${line}, type: "purchase", value: 12.5 }
    ]) { userErrors { message } } }`);
  }
  await server.ask('mutation { endExperiment(placement: "cart", keep: "a") { warnings } }');
}
