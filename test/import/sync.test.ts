// What a later import keeps of what is stored.

import { beforeEach, describe, expect, test } from "vitest";
import { upsertItems } from "../../src/store/catalog/items.js";
import { openShop } from "./shop.js";

const shop = await openShop();
beforeEach(shop.clear);

describe("types", () => {
  const odd =
    "id,Stock,adult,added\na,5,true,2024-01-31\nb,tbd,no,\nc,1,?,\nd,1,0,soon\ne,1|2,no,\n";
  const first = "id,Stock,adult,added\na,4,false,2024-01-30\n";

  test.each(["items", "users"])(
    "an odd cell is a bad row of %s, and changes no type",
    async (kind) => {
      await shop.load(kind, first);
      const fix =
        "as the stored values are. Correct it, or change the attribute's type with --type";
      expect((await shop.load(kind, odd)).badRows).toEqual([
        `3: Stock: "tbd" is not a number, ${fix} Stock=text.`,
        `4: adult: "?" is not a boolean, ${fix} adult=text.`,
        `5: added: "soon" is not a date-time, ${fix} added=text.`,
        `6: Stock: "1|2" is not a number, ${fix} Stock=text.`,
      ]);
      expect((await shop[kind]()).map((one) => one.attributes ?? one)).toMatchObject([
        { stock: 5, adult: true, added: "2024-01-31T00:00:00.000Z" },
      ]);
    },
  );

  test("--strict then stores nothing", async () => {
    await shop.load("items", first);
    await expect(shop.load("items", odd, { strict: true })).rejects.toThrow("Nothing was imported");
    expect(await shop.items()).toMatchObject([{ stock: 4, adult: false }]);
  });

  test("--type changes a type, there and back, and later imports keep it", async () => {
    const load = async (cell, type) => {
      await shop.load("items", `id,Stock,b\na,${cell},1\n`, { type });
      return (await shop.items())[0].stock;
    };
    expect([await load("1"), await load("tbd", "Stock=text,b=text"), await load("2")]).toEqual([
      1,
      "tbd",
      "2",
    ]);
    expect([await load("3", "stock=number"), await load("tbd")]).toEqual([3, 3]);
  });

  test("text stays text and a list stays a list, whatever a few rows suggest", async () => {
    await shop.load("items", "id,fit,brand,genre\na,S,Acme,x|y\n");
    const { columns } = await shop.load("items", "id,fit,brand,genre\na,38,A|B,x\n");
    expect(await shop.items()).toEqual([{ id: "a", fit: "38", brand: "A|B", genre: ["x"] }]);
    expect(columns.flatMap(({ note }) => note ?? [])).toEqual([
      "as stored; to change it add --type fit=number",
      '"A|B" on line 2 is one text, as stored; for lists add --list "brand=|"',
    ]);
  });

  test("MySQL's zero date is no value", async () => {
    await shop.load("items", "id,sold,gone\na,0000-00-00 00:00:00,0000-00-00\nb,2024-01-31,\n");
    expect(await shop.items()).toEqual([
      { id: "a" },
      { id: "b", sold: "2024-01-31T00:00:00.000Z" },
    ]);
    expect(await shop.load("events", "user,item,date\nu,a,0000-00-00 00:00:00\n")).toMatchObject({
      count: 1,
      badRows: [],
    });
  });
});

describe("variants", () => {
  const file = (...rows) =>
    `Handle,Title,Option1 Name,Option1 Value,Variant SKU,Variant Inventory Qty\n${rows.join("\n")}\n`;
  const nightly = { skip: ["Variant Inventory Qty"], replace: true, force: true };
  const sellOut = (...ids) =>
    upsertItems(
      shop.db,
      ids.map((id) => ({ id, attributes: { variant_inventory_qty: 0 } })),
    );
  const stock = async () =>
    Object.fromEntries(
      (await shop.items())
        .filter(({ parent }) => parent)
        .map((v) => [`${v.id} ${v.size}`, v.variant_inventory_qty]),
    );

  test.each([
    ["another product", ["ya,Ya,Size,S,ya-S,5", "ya,,,M,ya-M,5", "yb,Yb,Size,S,ya-S,5"], {}, 1],
    [
      "a new sibling",
      ["ya,Ya,Size,XS,ya-S,5", "ya,,,S,ya-S,5", "ya,,,M,ya-M,5"],
      { "ya/XS XS": undefined },
      1,
    ],
    ["no row", ["ya,Ya,Size,S,,5", "ya,,,M,ya-M,5"], {}, 0],
  ])(
    "a variant keeps its ID and stock when its SKU goes to %s",
    async (_, rows, more, noteCount) => {
      await shop.load("items", file("ya,Ya,Size,S,ya-S,5", "ya,,,M,ya-M,5"));
      await sellOut("ya-S", "ya-M");
      const { deleted, notes } = await shop.load("items", file(...rows), nightly);
      expect([deleted, notes.length]).toEqual([0, noteCount]);
      expect(await stock()).toStrictEqual({ "ya-S S": 0, "ya-M M": 0, ...more });
      expect((await shop.items())[0]).not.toHaveProperty("variant_inventory_qty");
    },
  );

  test.each([
    ["the product", "ya-S", [], 5],
    ["the variant", "ya-S", ["ya-S"], 0],
    ["a product with no SKU", "", ["ya"], 0],
  ])("a second variant does not take the quantity that %s has", async (_, sku, soldOut, left) => {
    await shop.load("items", file(`ya,Ya,Size,S,${sku},5`));
    await sellOut(...soldOut);
    const grown = file("ya,Ya,Size,XS,ya-XS,9", `ya,,,S,${sku},9`);
    await shop.load("items", grown, nightly);
    expect(await stock()).toStrictEqual({ "ya-XS XS": undefined, [`${sku || "ya/S"} S`]: left });
    expect((await shop.items())[0]).not.toHaveProperty("variant_inventory_qty");
    expect((await shop.load("items", grown, nightly)).changed).toBe(0);
  });

  test("a repeated SKU is reported, and its variants keep their IDs once it is corrected", async () => {
    const { notes } = await shop.load("items", file("ya,Ya,Size,S,x,1", "ya,,,M,x,2"));
    expect(notes[0]).toContain(
      'shop.csv:3: The SKU "x" is on line 2 too. A repeated SKU is no new variant\'s ID, so give each variant its own.',
    );
    await shop.load("items", file("ya,Ya,Size,S,x,1", "ya,,,M,y,2"), nightly);
    expect(await stock()).toEqual({ "ya/S S": 1, "ya/M M": 2 });
  });

  test("the last variant of a product with no SKUs stays, with its stock", async () => {
    await shop.load("items", file("ya,Ya,Size,S,,5", "ya,,,M,,6"));
    await sellOut("ya/M");
    for (const deleted of [1, 0])
      expect(await shop.load("items", file("ya,Ya,Size,M,,6"), nightly)).toMatchObject({ deleted });
    expect(await stock()).toEqual({ "ya/M undefined": 0 });
  });

  test("a product whose first row is bad stays as it is", async () => {
    await shop.load("items", file("ya,Ya,Size,S,ya-S,5", "ya,,,M,ya-M,6"));
    const before = await shop.items();
    const { badRows } = await shop.load("items", file("ya,Ya,Size,S,ya-S,tbd", "ya,,,M,ya-M,7"));
    expect(badRows[1]).toBe("3: The first row with this ID, on line 2, is bad.");
    expect(await shop.items()).toEqual(before);
  });

  test("IDs and SKUs that a spreadsheet has shortened are bad rows, and a barcode gets a note", async () => {
    const { badRows, columns } = await shop.load(
      "items",
      "id;Variant SKU;Barcode\n4,00638E+12;;\n4E+12;;\na;4.00638E+12;\nb;;4,00638E+12\n",
    );
    expect(badRows).toEqual(
      ["4,00638E+12", "4E+12", "4.00638E+12"].map(
        (id, at) =>
          `${at + 2}: The ID "${id}" is a number that a spreadsheet has shortened. Export the column as text.`,
      ),
    );
    expect(columns[2].note).toBe('"4,00638E+12" on line 5 has been shortened by a spreadsheet');
  });
});
