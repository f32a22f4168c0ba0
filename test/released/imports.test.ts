// Files that release 0.1 misread are imported again. format-1/imports.tar.br has them, and the export of
// a shop that had imported them all, blocked '00871, and recorded that '7002 bought '5512.

import { join } from "node:path";
import { expect, test } from "vitest";
import { importFiles } from "../../src/import/import-file.js";
import { restoreDatabase } from "../../src/store/snapshot/restore.js";
import { openShop } from "../import/shop.js";
import { listOf } from "../support/orders.js";
import { startServer } from "../support/server.js";
import { unpack } from "./unpack.js";

const kept = await unpack("format-1/imports.tar.br");
const shop = await openShop();
await restoreDatabase(shop.db, join(kept, "export"));
const api = await startServer(shop.db);

async function load(kind, name) {
  const report = await importFiles({ kind, paths: [join(kept, name)] }, (use) => use(shop.db));
  expect(report.badRows.listed).toEqual([]);
  return report.summary;
}

test("no item is doubled, and a renamed variant keeps its block, its sets and its events", async () => {
  await api.upsertSet("kettles", { include: ["'5512"] });
  const before = (await shop.items()).map(({ id }) => id);
  for (const name of ["shopify-products.csv", "woocommerce.csv", "feed.csv", "magento.csv"])
    await load("items", name);
  const after = new Map((await shop.items()).map((item) => [item.id, item]));
  expect(before.filter((id) => !after.has(id))).toEqual(["'00871", "'00872", "'5512", "31", "32"]);
  expect([...after.keys()].filter((id) => !before.includes(id))).toEqual([
    "00871",
    "00872",
    "5512",
    "CAPE-L",
    "CAPE-S",
    "MUFF",
    "TOQUE",
    "vest",
  ]);
  expect(after.get("vest-2")).toMatchObject({ parent: "vest", price: 44 });
  expect(after.get("CAPE-L")).toMatchObject({ parent: "30", vorrätig: true });

  const { blocks } = await api.ask("{ blocks { nodes { itemId } } }");
  expect(blocks.nodes).toEqual([{ itemId: "'00871" }, { itemId: "00871" }]);
  expect((await api.recommend({ where: { rule: "id = '00871'" } })).ids).toEqual([]);
  expect(await api.matches({ constraintSets: ["kettles"] })).toEqual(["kettle"]);
  await load("users", "shopify-customers.csv");
  expect((await listOf(api, 'buyAgain(userId: "7002")')).ids).toEqual(["kettle"]);
});

test.each([
  // Each gains only the rows that were bad or had no user.
  ["ga4.csv", 1],
  ["segment.jsonl", 3],
  ["gorse.jsonl", 0],
  ["date-and-time.csv", 0],
  ["paid-date.csv", 0],
  ["invoices.csv", 0],
  ["shopify-orders.csv", 3],
])("%s adds %i events", async (name, count) => {
  expect(await load("events", name)).toMatchObject({ changed: count });
  expect(await load("events", name)).toMatchObject({ changed: 0 });
});

test("a person is one user, however their address was spelled", async () => {
  const ids = (await shop.users()).map(({ id }) => id);
  expect(ids.filter((id) => /^.?700|noor|mia/i.test(id))).toEqual(["7001", "7002", "7003"]);
});

test("the refunded and the cancelled order no longer stand", async () => {
  expect((await listOf(api, 'buyAgain(userId: "olle@example.org")')).ids).toEqual([]);
});
