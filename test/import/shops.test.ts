import { beforeEach, expect, test } from "vitest";
import { upsertItems } from "../../src/store/catalog/items.js";
import { headVersion } from "../../src/store/database/change-log.js";
import { openShop } from "./shop.js";

const shop = await openShop();
beforeEach(shop.clear);
const pick = async (...names) =>
  (await shop.items()).map((item) => names.map((name) => item[name]));

test("Shopify's rows make products whose variants have named options, and go by a unique SKU", async () => {
  const { badRows, disagreeingRows } = await shop.load(
    "items",
    `Handle,Title,Tags,Option1 Name,Option1 Value,Option2 Name,Option2 Value,Variant SKU,Variant Price,Image Src
top,Top,"women, summer",Size,S,Colour,Red,TOP-S,60,1.jpg
top,,,,M,,Red,,65,2.jpg
top,,,,,,,,,3.jpg
mug,Mug,home,Title,Default Title,,,MUG-1,9,4.jpg
cap,Cap,,Title,Default Title,,,,12,`,
  );
  expect([badRows, disagreeingRows]).toEqual([[], 0]);
  expect(
    await pick("id", "parent", "tags", "size", "colour", "variant_price", "image_src"),
  ).toEqual([
    ["MUG-1", "mug", undefined, undefined, undefined, undefined, undefined],
    ["TOP-S", "top", undefined, "S", undefined, 60, undefined],
    ["cap", undefined, undefined, undefined, undefined, 12, undefined],
    ["mug", undefined, ["home"], undefined, undefined, 9, "4.jpg"],
    ["top", undefined, ["women", "summer"], undefined, "Red", undefined, "1.jpg"],
    ["top/M/Red", "top", undefined, "M", undefined, 65, undefined],
  ]);
});

test("WooCommerce's variations find their parents by SKU or by ID", async () => {
  const { badRows } = await shop.load(
    "items",
    `ID,Type,SKU,Name,In stock?,Stock,Regular price,Categories,Parent,Attribute 1 name,Attribute 1 value(s)
12,variation,tee-red,Tee - Red,1,'-2,25,,tee,Color,Red
11,variable,tee,Tee,1,,,"Clothing > Tops, Sale\\, last sizes",,Color,"Red, Blue"
13,variation,,Tee - Blue,backorder,0,25,,id:11,Color,Blue`,
  );
  expect(badRows).toEqual([]);
  expect(await pick("id", "parent", "in_stock", "stock", "color", "categories")).toEqual([
    [
      "11",
      undefined,
      true,
      undefined,
      ["Red", "Blue"],
      ["Clothing", "Clothing > Tops", "Sale, last sizes"],
    ],
    ["13", "11", true, 0, ["Blue"], undefined],
    ["tee-red", "11", true, -2, ["Red"], undefined],
  ]);
});

test("WooCommerce's simple products are known by number and by SKU", async () => {
  await shop.load(
    "items",
    "ID,Type,SKU,Regular price,Parent\n1,simple,beanie,9,\n2,variable,tee,,\n3,variation,tee-red,5,tee",
  );
  expect(await pick("id", "parent")).toEqual([
    ["1", undefined],
    ["2", undefined],
    ["beanie", "1"],
    ["tee-red", "2"],
  ]);
  const orders = "order_id,customer_id,sku\n1,7,beanie\n1,7,1\n1,7,tee-red";
  expect(await shop.load("events", orders)).toMatchObject({ count: 3, forUnknownItems: 0 });
});

test("WooCommerce's backorders with a notice are allowed backorders", async () => {
  await shop.load("items", "ID,Type,SKU,In stock?,Backorders allowed?,Parent\n1,simple,,1,notify,");
  expect(await pick("backorders_allowed")).toEqual([[true]]);
});

test("a variant's values in Shopify's newer headers do not reach its siblings", async () => {
  await shop.load(
    "items",
    `URL handle,Title,Vendor,Option1 name,Option1 value,SKU,Barcode,Price,Compare-at price,Cost per item,Inventory quantity,Price / Canada
top,Top,Acme,Size,S,S1,400,10,12,4,5,14
top,,,,M,M1,,,,,,`,
    { skip: ["Title"] },
  );
  const [medium, small, top] = await shop.items();
  expect(top).toEqual({ id: "top", vendor: "Acme", option1_name: "Size" });
  expect(medium).toEqual({ id: "M1", parent: "top", sku: "M1", size: "M", option1_value: "M" });
  expect(small).toMatchObject({ barcode: "400", price: 10, cost_per_item: 4, price_canada: 14 });
});

test("in order lines, customer 0 is a guest and Type is the product's", async () => {
  const header = "order_id,customer_id,sku,Type\n";
  expect(await shop.load("events", `${header}1,0,a,Shoes\n2,7,a,Shoes`)).toMatchObject({
    inGuestOrders: 1,
  });
  await shop.load("events", `${header}3,7,b,refund`);
  await shop.load("events", `${header},7,c,wish`);
  await shop.load("events", `${header}4,7,d,Gift`, { map: ["type=Type"] });
  await shop.load("events", "user,item\n0,e");
  expect((await shop.events()).map(({ type }) => type)).toEqual([
    "purchase",
    "purchase",
    "refund",
    "wish",
    "Gift",
    "view",
  ]);
});

test("order lines are purchases", async () => {
  await shop.load(
    "events",
    "Name,Email,Created at,Lineitem quantity,Lineitem sku\n#1001,bea@example.com,2024-02-01 09:00:00 +0100,2,TOP-S",
  );
  expect(await shop.events()).toEqual([
    {
      userId: "bea@example.com",
      itemId: "TOP-S",
      type: "purchase",
      orderId: "#1001",
      quantity: 2,
      occurredAt: new Date("2024-02-01T08:00Z"),
    },
  ]);
});

const fileOf = (count, rest = "") =>
  `id,stock\n${Array.from({ length: count }, (_, at) => `i${at},1\n`).join("")}${rest}`;
const stored = () => shop.db.prisma.item.count({ where: { deleted: false } });

test("unchanged rows write nothing, and --skip leaves a live feed's values alone", async () => {
  await shop.load("items", fileOf(2));
  await upsertItems(shop.db, [{ id: "i0", attributes: { stock: 5 } }]);
  const version = await headVersion(shop.db);
  expect(await shop.load("items", fileOf(2), { skip: ["Stock"] })).toMatchObject({
    count: 2,
    changed: 0,
  });
  expect([await headVersion(shop.db), await pick("stock")]).toEqual([version, [[5], [1]]]);
});

test("--replace deletes what the file lacks, but past a tenth only with --force, and not beside a bad row", async () => {
  await shop.load("items", fileOf(20));
  await expect(shop.load("items", fileOf(17, "new,1"), { replace: true })).rejects.toThrow(
    '--replace would delete 3 of the 20 items, such as "i17", which is more than a tenth, so nothing was changed.',
  );
  expect(
    (await shop.load("items", fileOf(19, "i19,1,1"), { replace: true })).deleted,
  ).toBeUndefined();
  expect(await stored()).toBe(20);
  expect([
    (await shop.load("items", fileOf(18), { replace: true })).deleted,
    await stored(),
  ]).toEqual([2, 18]);
  expect([
    (await shop.load("items", fileOf(1), { replace: true, force: true })).deleted,
    await stored(),
  ]).toEqual([17, 1]);
});

test.each([
  ["items", fileOf(10), "id,stock,parentId\nv,1,p\np,1,\nw,1,none\ni0,1,\ni1,2,"],
  ["items", fileOf(10), fileOf(9), { replace: true }],
  ["users", "id,size\na,S\nb,M", "id,size\na,S\nb,L\nc,M"],
  ["events", "user,item\na,x", "user,item\na,x\na,x\n,y"],
])(
  "a dry run of %s writes nothing, and tells what the import then does",
  async (kind, first, second, options = {}) => {
    await shop.load(kind, first);
    const everything = async () => [await shop.items(), await shop.users(), await shop.events()];
    const before = await everything();
    const foretold = await shop.load(kind, second, { ...options, dryRun: true });
    expect(await everything()).toEqual(before);
    expect(foretold).toEqual(await shop.load(kind, second, options));
  },
);
