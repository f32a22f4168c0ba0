import fc from "fast-check";
import { beforeEach, expect, test } from "vitest";
import { headVersion } from "../../src/store/database/change-log.js";
import { openShop } from "./shop.js";

const shop = await openShop();
beforeEach(shop.clear);
const lines = (...rows) => `${rows.join("\n")}\n`;

test("a column's type comes from all of its cells", async () => {
  const { columns } = await shop.load(
    "items",
    lines(
      "SKU,Name,Unit Price,In stock?,Flag,Zip,Genres,Sizes,Tags,Sale,created_at,Weight,Brand ID,Launched",
      '007,Lamp,$12.50,1,1,01234,Drama,38|40,"a, b",13/01/2024,1318896000,2,5.0,45365',
      "17850.0,,n/a,0,0,99999,Drama|War,42,c,02/03/2024,1318896000500,3 kg,6,45366",
    ),
    { list: ["tags=,"] },
  );
  expect(await shop.items()).toEqual([
    {
      id: "007",
      title: "Lamp",
      unit_price: 12.5,
      in_stock: true,
      flag: 1,
      zip: "01234",
      genres: ["Drama"],
      sizes: [38, 40],
      tags: ["a", "b"],
      sale: "2024-01-13T00:00:00.000Z",
      created_at: "2011-10-18T00:00:00.000Z",
      weight: "2",
      brand_id: "5",
      launched: 45365,
    },
    {
      id: "17850",
      in_stock: false,
      flag: 0,
      zip: "99999",
      genres: ["Drama", "War"],
      sizes: [42],
      tags: ["c"],
      sale: "2024-03-02T00:00:00.000Z",
      created_at: "2011-10-18T00:00:00.500Z",
      weight: "3 kg",
      brand_id: "6",
      launched: 45366,
    },
  ]);
  expect(columns.flatMap(({ note }) => note ?? [])).toEqual([
    '"n/a" on line 3 and its like are read as no value',
    '"01234" on line 2 would lose digits as a number',
    '"3 kg" on line 3 is not a number',
    "if these are a spreadsheet's days, add --date-format spreadsheet",
  ]);
});

test("a field's own name wins over its others, and --map over both", async () => {
  const file = lines("sku,ID,Name,Title", "a,1,n,t");
  await shop.load("items", file);
  await shop.load("items", file, { map: ["id=SKU,title=name"] });
  expect(await shop.items()).toEqual([
    { id: "1", title: "t", sku: "a", name: "n" },
    { id: "a", title: "n" },
  ]);
});

test("flags and other columns settle doubtful cells", async () => {
  await shop.load("items", lines("id;stock;price", "1;1.234;2,5"));
  await shop.load("items", lines("id;stock;date", "2;1.234;45365"), {
    decimal: "point",
    dateFormat: "spreadsheet",
  });
  await shop.load("items", lines("id,stock,sale", "3,1.234,01/02/2024"), {
    dateFormat: "month-first",
  });
  expect(await shop.items()).toEqual([
    { id: "1", stock: 1234, price: 2.5 },
    { id: "2", stock: 1.234, date: "2024-03-14T00:00:00.000Z" },
    { id: "3", stock: 1.234, sale: "2024-01-02T00:00:00.000Z" },
  ]);
});

test("--encoding reads Windows text and UTF-16", async () => {
  await shop.load("items", Buffer.from("id,title\n1,caf\xe9 \x80\n", "latin1"), {
    encoding: "windows-1252",
  });
  await shop.load("items", Buffer.from("\ufeffid\ttitle\r\n2\t茶\r\n", "utf16le"), {
    encoding: "utf-16le",
  });
  expect(await shop.items()).toEqual([
    { id: "1", title: "café €" },
    { id: "2", title: "茶" },
  ]);
});

test("an empty cell removes a value, and a missing column leaves it", async () => {
  await shop.load("items", lines("id,title,price,brand", "1,Lamp,3,Acme"));
  await shop.load("items", lines("id,title,price", "1,,"));
  expect(await shop.items()).toEqual([{ id: "1", brand: "Acme" }]);
});

test("later rows fill in an item, however far away, and a second import changes nothing", async () => {
  const between = Array.from({ length: 3000 }, (_, index) => `x${index},Other,1`);
  const file = lines("id,title,price", "a,Lamp,", ...between, "a,,3", "a,Light,");
  expect(await shop.load("items", file)).toMatchObject({
    count: 3001,
    changed: 3001,
    disagreeingRows: 1,
  });
  expect((await shop.items())[0]).toEqual({ id: "a", title: "Lamp", price: 3 });
  const version = await headVersion(shop.db);
  expect(await shop.load("items", file)).toMatchObject({ count: 3001, changed: 0 });
  expect(await headVersion(shop.db)).toBe(version);
});

test("rows that differ in size or SKU are variants", async () => {
  const file = lines(
    "Handle,Title,Vendor,Size,Variant SKU,Stock,Image",
    "top,Top,Acme,S,T-S,1,",
    "top,,,M,,0,",
    "top,,,,,,back.jpg",
    "cap,Cap,Acme,,C1,5,red.jpg",
    "cap,Cap,Acme,,C2,5,",
  );
  expect(await shop.load("items", file)).toMatchObject({ count: 6, variants: 4, badRows: [] });
  expect(await shop.items()).toEqual([
    { id: "C1", parent: "cap", variant_sku: "C1", image: "red.jpg" },
    { id: "C2", parent: "cap", variant_sku: "C2" },
    { id: "T-S", parent: "top", size: "S", variant_sku: "T-S", stock: 1 },
    { id: "cap", title: "Cap", vendor: "Acme", stock: 5 },
    { id: "top", title: "Top", vendor: "Acme", image: "back.jpg" },
    { id: "top/M", parent: "top", size: "M", stock: 0 },
  ]);
});

test("bad rows are reported by line, and the others are imported", async () => {
  const { badRows } = await shop.load(
    "items",
    [
      "id,title,parent_id",
      '1,"Two\r\nlines",9',
      ",No ID,",
      "2,Chair, red,",
      "3",
      "4,a\0,",
      "1.23457E+12,x,",
      "5,Orphan,8",
      '9,12" pizza,',
      "Total,,",
    ].join("\r\n"),
  );
  expect(badRows).toEqual([
    "4: id: The ID is empty.",
    '5: The row has 4 cells and the header has 3. Put quotes around a value that holds ",".',
    "6: The row has 1 cell and the header has 3. Add the missing cells, even if they are empty.",
    "7: title: The text holds a NUL or half of a surrogate pair. Remove it.",
    '8: The ID "1.23457E+12" is a number that a spreadsheet has shortened. Export the column as text.',
    '9: There is no item "8". Add it first.',
    '11: "Total" looks like a row of totals. Remove it.',
  ]);
  expect(await shop.items()).toEqual([
    { id: "1", title: "Two\nlines", parent: "9" },
    { id: "9", title: '12" pizza' },
  ]);
});

test("--strict stores nothing when the catalog refuses the last row", async () => {
  const good = Array.from({ length: 600 }, (_, index) => `${index},`);
  const loading = shop.load("items", lines("id,parent_id", ...good, "a,none"), { strict: true });
  await expect(loading).rejects.toThrow(
    ':602: There is no item "none". Add it first.\nNothing was imported',
  );
  expect(await shop.items()).toEqual([]);
});

test("a table gives the same items however it is saved", async () => {
  const text = fc
    .string({ unit: fc.constantFrom(...'ab é茶,;\t"\n'), maxLength: 8 })
    .map((middle) => `x${middle}x`);
  const table = fc.array(fc.tuple(text, fc.integer({ min: -9999, max: 999_999 })), {
    minLength: 1,
    maxLength: 5,
  });
  const style = fc.record({
    separator: fc.constantFrom(",", ";", "\t"),
    end: fc.constantFrom("\n", "\r\n", "\r"),
    mark: fc.constantFrom(".", ","),
    above: fc.constantFrom([], [["Stock list"]], [["Product", "All"], []]),
    bom: fc.constantFrom("", "\ufeff"),
    pad: fc.constantFrom("", " "),
    trailing: fc.constantFrom([], [""]),
    gap: fc.constantFrom([], [[]], [["", "", ""]]),
    upper: fc.boolean(),
    quoteAll: fc.boolean(),
  });
  const agrees = fc.asyncProperty(table, style, async (items, how) => {
    const header = ["id", "title", "price"].map((name) => (how.upper ? name.toUpperCase() : name));
    const rows = items.flatMap(([title, cents], id) => [
      [
        `0${id}`,
        title.replaceAll("\n", how.end),
        (cents / 100).toFixed(2).replace(".", how.mark),
        ...how.trailing,
      ],
      ...how.gap,
    ]);
    const write = (cell) => {
      const quote = how.quoteAll || /["\r\n]/.test(cell) || cell.includes(how.separator);
      return how.pad + (quote ? `"${cell.replaceAll('"', '""')}"` : cell) + how.pad;
    };
    const saved = [...how.above, [...header, ...how.trailing], ...rows].map((row) =>
      row.map(write).join(how.separator),
    );
    await shop.clear();
    expect((await shop.load("items", how.bom + saved.join(how.end))).badRows).toEqual([]);
    expect(await shop.items()).toEqual(
      items.map(([title, cents], id) => ({ id: `0${id}`, title, price: cents / 100 })),
    );
  });
  await fc.assert(agrees, { seed: 7, numRuns: 80 });
});

test("users take attributes as items do, and have no variants", async () => {
  await shop.load(
    "users",
    lines("CustomerID,Name,Size,Age", "007,Ada,M,", "007,,L,36", "8,Bo,S,20"),
  );
  expect(await shop.load("users", lines("user_id,age", "007,36", "8,"))).toMatchObject({
    count: 2,
    changed: 1,
  });
  expect(await shop.users()).toEqual([
    { id: "007", attributes: { name: "Ada", size: "M", age: 36 } },
    { id: "8", attributes: { name: "Bo", size: "S" } },
  ]);
});
