// Each shop system's export of products.

import { beforeEach, expect, test } from "vitest";
import { refusal } from "../files.js";
import { openShop } from "../shop.js";
import { invoices, jsonLines, magento, merchantFeed, shopify, wooCommerce } from "./exports.js";

const shop = await openShop();
beforeEach(shop.clear);

async function load(content, options) {
  const summary = await shop.load("items", content, options);
  expect(summary.badRows).toEqual([]);
  return Object.fromEntries((await shop.items()).map(({ id, ...item }) => [id, item]));
}
const unlistedIn = (items) => Object.keys(items).filter((id) => items[id].listed === false);
const withHeader = (header) => wooCommerce.english.replace(/^.*/, header);

test("Shopify's apostrophes go, and its drafts, archived and unpublished products are unlisted", async () => {
  const items = await load(shopify.products);
  expect([items["5512"].parent, items["00871"].parent, items.kettle.variant_barcode]).toEqual([
    "kettle",
    "apron",
    "0712345678901",
  ]);
  expect(unlistedIn(items)).toEqual(["grater", "ladle", "sieve"]);
  const later = await load(shopify.products.replaceAll(/draft|archived/g, "active"));
  expect(unlistedIn(later)).toEqual(["grater"]);
});

test("an option that has held only numbers takes words too, and its numbers stay numbers", async () => {
  const first = "Handle,Option1 Name,Option1 Value,Variant SKU\nski,Size,160,K1\nski,,170,K2\n";
  const second = `${first}mitt,Size,S,M1\nmitt,,M,M2\nmitt,,L,M3\nwax,Grade,Cold,W1\n`;
  await load(first);
  for (const _ of ["now", "when words are the commoner"]) {
    const { K1, M1, wax } = await load(second);
    expect([K1.size, M1.size, wax.grade]).toEqual([160, "S", "Cold"]);
  }
});

test("WooCommerce's line breaks, inherited stock, short rows, drafts and hidden products", async () => {
  const items = await load(wooCommerce.english);
  expect(items["30"]).toMatchObject({ description: "Felted.\nFiles go to C:\\new", stock: 6 });
  expect(items["CAPE-S"]).toMatchObject({ parent: "30", regular_price: 79.9, length: ["Short"] });
  expect([items["CAPE-S"].stock, items["CAPE-L"].stock]).toEqual([undefined, -1]);
  expect(unlistedIn(items)).toEqual(["33", "34"]);
});

test.each(Object.entries(wooCommerce.headers))(
  "WooCommerce in %s is as in English",
  async (_, header) => {
    const english = await load(wooCommerce.english);
    await shop.clear();
    expect(await load(withHeader(header))).toEqual(english);
  },
);

test("WooCommerce in another language is refused as that", async () => {
  const finnish =
    "ID,Tyyppi,Tuotetunnus,Nimi,Julkaistu,Näkyvyys,Kuvaus,Varastossa?,Varasto,Hinta,Osastot,Isäntä,Ominaisuus 1,Arvo 1";
  expect(await refusal("items", withHeader(finnish))).toBe(
    "shop.csv looks like WooCommerce's products in a language that Espalier does not know. Set your WordPress profile's language to English, and export again.",
  );
});

test("Magento's configurable products have variants, categories and attributes", async () => {
  const items = await load(magento);
  expect(items.RUG).toEqual({
    ...{ title: "Loom Rug", product_type: "configurable", product_online: 1, is_in_stock: true },
    ...{ visibility: "Catalog, Search", care: "Shake, then air", rooms: ["Hall", "Study"] },
    categories: ["Shop/Home", "Shop/Home/Rugs", "Shop/Wool/Jute"],
  });
  expect(items["RUG-2"]).toMatchObject({
    parent: "RUG",
    width: 140,
    price: 95,
    is_in_stock: false,
  });
  expect(items.MAT).toMatchObject({ care: "Hose, dry", rooms: ["Hall", "Porch"] });
  expect(unlistedIn(items)).toEqual(["MAT", "PAD"]);
});

test("a file with only a product's variants leaves them with it", async () => {
  const before = { ...(await load(magento)), ...(await load(wooCommerce.english)) };
  await load(magento.replace(/^RUG,.*\n/gm, ""));
  expect(await load(wooCommerce.english.replace(/^30,.*\n/m, ""))).toEqual(before);
});

test("Magento's quotes may be left open", async () => {
  const quotes = `care=""${'""""'.repeat(40)}x`;
  expect((await load(magento.replace("width=90,\n", `"${quotes}",\n`)))["RUG-1"].care).toMatch(
    /x$/,
  );
});

test("a feed's row may be its product's own, or a variant that the product is named after", async () => {
  const header = "id,title,price,item_group_id,size\n";
  const items = await load(
    `${header}1,Cap,9 EUR,1,\n2,Cap S,9 EUR,1,S\n3,Hat S,9 EUR,3,S\n4,Hat M,9 EUR,3,M\n`,
  );
  expect(Object.entries(items).map(([id, { parent }]) => [id, parent].join())).toEqual([
    ...["1,", "2,1", "3,", "4,3", "3/1,3"],
  ]);
});

test("a product comes back with any of its variants", async () => {
  const feed = (first) => `id,price,item_group_id,status\na,9 EUR,g,${first}\nb,9 EUR,g,archived\n`;
  expect(unlistedIn(await load(feed("archived")))).toEqual(["a", "b", "g"]);
  expect(unlistedIn(await load(feed("active")))).toEqual(["b"]);
});

test("Shopify's apostrophes go from a file with no options too", async () => {
  await load(shopify.products);
  const items = await load("Handle,Variant SKU,Variant Price\nkettle,'5512,50\n");
  expect(items.kettle).toMatchObject({ variant_sku: "5512", variant_price: 50 });
});

test("a catalog with numbers to order by is no file of order lines", async () => {
  const items = await load("sku,title,order_number,quantity\na,Bench,41,3\nb,Table,42,0\n");
  expect(items.b).toMatchObject({ title: "Table", quantity: 0 });
});

test.each([
  ["feed.csv", merchantFeed.text],
  ["feed.tsv", merchantFeed.text.replaceAll(",", "\t").replace("item_group_id", "item group id")],
  ["feed.xml", merchantFeed.xml],
  [
    "feed.atom",
    merchantFeed.xml
      .replace(/<\/?channel>/g, "")
      .replace(/\brss\b/g, "feed")
      .replace(/\bitem>/g, "entry>"),
  ],
])(
  "the Merchant feed %s has a product for each group, and numbers for prices",
  async (as, content) => {
    const { vest, belt, ...variants } = await load(content, { as });
    expect(vest).toEqual({
      title: "Quilted Vest",
      price: 44,
      currency: "GBP",
      image_link: "s.jpg",
    });
    expect(belt).toMatchObject({ title: "Woven Belt", price: 17.5 });
    expect(variants).toMatchObject({
      "vest-1": { parent: "vest", size: "S", availability: "in_stock" },
      "vest-2": { parent: "vest", size: "M", sale_price: 39 },
    });
  },
);

test("XML that is cut short, or has no such name, is refused", async () => {
  expect(await refusal("items", merchantFeed.xml.slice(0, -30), { as: "feed.xml" })).toMatch(
    /^feed.xml:9: This is not XML \(unclosed tag: /,
  );
  expect(await refusal("items", merchantFeed.xml)).toBe(
    "shop.csv looks like XML. Add --format xml.",
  );
});

test("any system's word for a hidden product unlists it, and no other value does", async () => {
  const gorse = jsonLines({ ItemId: "a", IsHidden: true }, { ItemId: "b", IsHidden: false });
  await load(gorse, { as: "items.jsonl" });
  const items = await load("id,status,published\nc,Archived,1999\nd,new,2004\ne,active,no\n");
  expect(unlistedIn(items)).toEqual(["a", "c", "e"]);
  expect((await load("id,post_status\nf,private\n")).f.listed).toBe(false);
});

test("order lines make the items that the catalog lacks, and postage is none to recommend", async () => {
  await load("id,title,price\nB2,Preserving Jar,1.2\n");
  expect(await load(invoices)).toEqual({
    A1: { title: "Tin Lantern", price: 2.5 },
    B2: { title: "Preserving Jar", price: 1.2 },
    POST: { title: "POSTAGE", price: 18, listed: false },
  });
});

test.each([
  ["Shopify", shopify.products],
  ["WooCommerce", withHeader(wooCommerce.headers.German).replace("Wear,\n", "Wear,,,\n")],
  ["Magento", magento],
  ["a Merchant feed", merchantFeed.text],
  ["invoices", invoices],
])("%s gives the same as a spreadsheet saves it", async (_, content) => {
  const clean = await load(content);
  await shop.clear();
  expect(await load(shop.resaved(content))).toEqual(clean);
});
