// What keeps a nightly import safe: several files, items that leave the feed, cut files and wrong ones.

import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { beforeEach, expect, test } from "vitest";
import { importFiles } from "../../src/import/import-file.js";
import { findItems, upsertItems } from "../../src/store/catalog/items.js";
import { temporaryFolder } from "../support/database.js";
import { refusal } from "./files.js";
import { openShop } from "./shop.js";
import { shopify } from "./systems/exports.js";

const shop = await openShop();
beforeEach(shop.clear);

function loadFolder(kind, files, options) {
  const folder = temporaryFolder();
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return importFiles({ kind, paths: [folder], ...options }, (use) => use(shop.db));
}
const orders = (...lines) => ["order_id,user,item,qty,date", ...lines, ""].join("\n");
const feed = (ids) => ["id,title", ...[...ids].map((id) => `${id},Item ${id}`), ""].join("\n");
const unlisted = async () =>
  (await shop.items()).flatMap(({ id, listed }) => (listed === false ? id : []));

test("a folder's files may overlap or be empty, and one settles another's dates", async () => {
  const { summary, fileCount, badRows } = await loadFolder("events", {
    "march/day-2.csv": orders("1,m1,a,2,02/03/2026"),
    "march/day-3.csv": orders(),
    "march/day-13.csv": orders("1,m1,a,2,02/03/2026", "2,m1,b,1,13/03/2026", "3,m1,b,x,13/03/2026"),
    ".~lock.csv": "not a table",
    "notes.pdf": "not a table",
  });
  expect([fileCount, summary.changed]).toEqual([3, 2]);
  expect(badRows.listed).toMatchObject([{ file: expect.stringMatching(/day-13.csv$/), line: 4 }]);
  expect(await shop.events()).toMatchObject([
    { quantity: 2, occurredAt: new Date("2026-03-02") },
    { quantity: 1, occurredAt: new Date("2026-03-13") },
  ]);
});

test("an order stays cancelled when an older export is read after the newer", async () => {
  const later = shopify.orders.replace("Example.org,paid", "Example.org,refunded");
  await loadFolder("events", { "1.csv": later, "2.csv": shopify.orders });
  expect((await shop.events()).map(({ orderId }) => orderId)).toEqual(["#22", "#22"]);
});

test("of files of items the later counts, and what all of them lack is missing", async () => {
  await shop.load("items", feed("abcdefghijk"));
  const files = {
    "part-2.csv": feed("abcde"),
    "part-10.csv": feed("efghij").replace("Item e", "Later"),
  };
  expect((await loadFolder("items", files)).summary.lacking).toEqual({ items: 1, variants: 0 });
  expect((await loadFolder("items", files, { replace: true })).summary.deleted).toBe(1);
  expect((await findItems(shop.db, ["e", "k"])).map(({ title }) => title)).toEqual(["Later"]);
});

test("with --strict, a bad row of a later file keeps the earlier ones out", async () => {
  const files = { "1.csv": feed("ab"), "2.csv": "id,parent_id\nc,a\nd,nobody\n" };
  await expect(loadFolder("items", files, { strict: true })).rejects.toThrow(
    /2.csv:3: There is no item "nobody"/,
  );
  expect(await shop.items()).toEqual([]);
});

test("an item that leaves the feed is unlisted, and comes back with its attributes and age", async () => {
  await shop.load("items", feed("abcdefghijkl"));
  await upsertItems(shop.db, [
    { id: "a", attributes: { stock: 3 } },
    { id: "b", listed: false },
  ]);
  const [before] = await findItems(shop.db, ["a"]);
  const flag = { unlistMissing: true };
  await expect(shop.load("items", feed("efghijkl"), flag)).rejects.toThrow(
    "--unlist-missing would unlist 3 of the 11 items",
  );
  expect(await shop.load("items", feed("cdefghijkl"), flag)).toMatchObject({ unlistedMissing: 1 });
  // A file of stock does not say that it is on sale again.
  await shop.load("items", "id,stock\na,3\n");
  expect(await unlisted()).toEqual(["a", "b"]);
  await shop.load("items", feed("ab"));
  expect(await unlisted()).toEqual(["b"]);
  expect(await findItems(shop.db, ["a"])).toMatchObject([
    { attributes: { stock: 3 }, createdAt: before.createdAt },
  ]);
});

const whole = {
  number: "id,title,price\na,Bench,80.00\nb,Table,1499.00\n",
  "decimal comma": "id;title;price\na;Bench;80,50\nb;Table;1.499,50\n",
  title: "id,price,title\na,80,Bench\nb,1499,Table for six\n",
  list: "id,title,tags\na,Bench,oak\nb,Table,oak|oiled\n",
  ID: "title,id\nBench,bench\nTable,table\n",
  "feed's price": "id,item_group_id,price\na,g,14.00 EUR\nb,g,14.00 EUR\n",
  "feed's group": "id,price,item_group_id\na,14.00 EUR,table\nb,14.00 EUR,table\n",
  "variant's price":
    "Handle,Option1 Name,Option1 Value,Variant Price\nb,Size,S,1499.00\nb,,L,1499.00\n",
};

test.each(Object.entries(whole))(
  "a file that is cut anywhere in its last cell, a %s, changes nothing",
  async (_, content) => {
    await shop.load("items", content);
    const before = await shop.items();
    const start = content.lastIndexOf(content.includes(";") ? ";" : ",") + 1;
    for (let end = start; end < content.length; end++) {
      await shop
        .load("items", content.slice(0, end), { strict: true })
        .catch((error) => expect(error.message).toMatch(/shop.csv:3: /));
      expect(await shop.items(), content.slice(start, end)).toEqual(before);
    }
  },
);

test("a last row with no line end is bad only if it is the start of what is stored", async () => {
  await shop.load("items", whole.number);
  expect((await shop.load("items", "id,price\na,70\nb,14")).badRows).toEqual([
    '3: price: The file ends in "14" with no line end, and "1499" is stored, so it seems cut short. Copy it again, or end the line if it is whole.',
  ]);
  expect(await shop.items()).toMatchObject([{ price: 70 }, { price: 1499 }]);
  for (const content of ["id,price\nb,1299", "id,price\nb,12\n"])
    expect(await shop.load("items", content)).toMatchObject({ changed: 1, badRows: [] });
});

test("nor does a cut order line correct its stored quantity", async () => {
  await shop.load("events", "order_id,user,item,qty\n1,m1,a,24\n");
  expect((await shop.load("events", "order_id,user,item,qty\n1,m1,a,2")).badRows).toHaveLength(1);
  expect(await shop.events()).toMatchObject([{ quantity: 24 }]);
});

test.each([
  ["items", "userId,movieId,rating\n1,10,4\n2,11,3\n", "events", "userId"],
  ["items", "customer,sku,title\nm1,a,Bench\nm2,a,Bench\n", "events", "customer"],
  ["items", "shopper,movieId,title,rating\n1,10,Up,4\n", "events", "shopper"],
  ["items", "id,email,city\n1,m@example.org,Graz\n", "users", "email"],
  ["users", "user_id,item_id,timestamp\n1,a,1700000000\n", "events", "item_id"],
  ["users", "id,name,price\na,Bench,80\n", "items", "price"],
])("as %s, %j is refused", async (kind, content, right, column) => {
  expect(await refusal(kind, content)).toBe(
    `shop.csv looks like a file of ${right}, since it has the column "${column}". Import it with: espalier import ${right} FILE. If it does hold ${kind}, add --skip "${column}".`,
  );
});

test.each([
  ["items", "item_id,user_id,title,timestamp\na,seller,Bench,1700000000\n"],
  ["items", "id,name,category,user_id\na,Bench,Garden,7\n"],
  ["users", "id,handle,country\n1,mia,AT\n"],
  ["users", "user_id,age,product,timestamp\n1,30,premium,1700000000\n"],
  ["users", "id,title,email\n1,Dr,m@example.org\n"],
])("as %s, %j is not", async (kind, content) => {
  expect(await refusal(kind, content)).toBe("It was accepted.");
});

test("users who only look like Shopify's customers are not merged by their address", async () => {
  await shop.load("users", "id,email,total_spent\n1,home@example.org,5\n2,home@example.org,7\n");
  expect(await shop.db.prisma.mergedUser.count()).toBe(0);
});
