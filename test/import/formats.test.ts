import { gzipSync } from "node:zlib";
import { parquetWriteBuffer } from "hyparquet-writer";
import { beforeEach, expect, test } from "vitest";
import writeWorkbook from "write-excel-file/node";
import { defaultLimits } from "../../src/limits.js";
import { refusal } from "./files.js";
import { openShop } from "./shop.js";

const shop = await openShop();
beforeEach(shop.clear);

const added = new Date("2024-02-01T08:26:00Z");
const records = [
  { id: "007", title: 'Thé, "vert"\n=1+1', price: 1.234, sold: true, added },
  { id: "12345678901234567", title: "Mug", price: 19.99, sold: false, added: null },
];
const expected = [
  { id: "007", title: 'Thé, "vert"\n=1+1', price: 1.234, sold: true, added: added.toISOString() },
  { id: "12345678901234567", title: "Mug", price: 19.99, sold: false },
];
const names = Object.keys(records[0]);
const json = JSON.stringify(records, null, 2);
const jsonLines = records.map((record) => JSON.stringify(record)).join("\r\n\r\n");
const withNumericId = (text) => text.replace('"12345678901234567"', "12345678901234567");
const types = {
  id: "STRING",
  title: "STRING",
  price: "FLOAT",
  sold: "BOOLEAN",
  added: "TIMESTAMP",
};
const parquet = Buffer.from(
  parquetWriteBuffer({
    rowGroupSize: 1,
    columnData: names.map((name) => ({
      name,
      type: types[name],
      data: records.map((record) => record[name]),
    })),
  }),
);
const workbookOf = (sheets) =>
  writeWorkbook(
    Object.entries(sheets).map(([sheet, data]) => ({
      sheet,
      data,
      dateFormat: "dd/mm/yyyy hh:mm",
    })),
  ).toBuffer();
const sheet = [
  ["Products, February"],
  [],
  names,
  Object.values(records[0]),
  [],
  Object.values(records[1]),
];
const workbook = await workbookOf({ Notes: [["Ask Bea"]], Products: sheet });

test.each([
  ["shop.json", withNumericId(json)],
  ["SHOP.JSON", `\ufeff{"count": 2, "tags": ["a"], "products": ${json}}`],
  ["shop.json", `{"id": "export-7", "products": ${json}}`],
  ["shop.jsonl", withNumericId(jsonLines)],
  ["shop.ndjson.gz", gzipSync(jsonLines)],
  ["shop.parquet", parquet],
  ["shop.parquet.gz", gzipSync(parquet)],
  ["shop.xlsx", workbook],
  [
    "shop.tsv.gz",
    gzipSync(
      'id\ttitle\tprice\tsold\tadded\n007\t"Thé, ""vert""\n=1+1"\t1.234\tyes\t2024-02-01 08:26\n12345678901234567\tMug\t19.99\tno\t',
    ),
  ],
])("%s gives the same items", async (as, content) => {
  expect((await shop.load("items", content, { as })).badRows).toEqual([]);
  expect(await shop.items()).toEqual(expected);
});

test("JSON's lists stay lists, and its objects are attributes with keys", async () => {
  const content = JSON.stringify([
    { id: "a", attributes: { tags: ["x|y"], stock: { de: 3, US: 0 } }, vector: [0.5, 1.234] },
    { id: "b", attributes: { tags: [], stock: null } },
    7,
  ]);
  const { badRows } = await shop.load("items", content, { as: "a.json" });
  expect(badRows).toEqual([
    '3: This is not an object. Give each record as one, such as {"id": "a"}.',
  ]);
  expect(await shop.items()).toEqual([
    { id: "a", tags: ["x|y"], stock: { de: 3, US: 0 } },
    { id: "b" },
  ]);
});

test("a JSON object with a record's fields is that record, whatever lists it has", async () => {
  const content = '{"id":"j9","title":"a","images":[{"id":"img1","src":"x"}]}';
  await shop.load("items", content, { as: "a.json", skip: ["images"] });
  expect(await shop.items()).toEqual([{ id: "j9", title: "a" }]);
});

test("a CSV file that may be cut in its last cell gets a note", async () => {
  const notesOf = async (end) => (await shop.load("items", `id,price\na,1\nb,${end}`)).notes;
  expect(await notesOf("12")).toEqual([
    expect.stringContaining(
      "shop.csv:3: The last row has no line end. Check that the file was not cut short.",
    ),
  ]);
  for (const end of ["12\n", "12\r\n", '"12"', ""]) expect(await notesOf(end)).toEqual([]);
});

test("a typed number is not misread beside decimal commas", async () => {
  await shop.load("items", '{"id": "a", "weight": 1.234, "price": "12,5"}', { as: "a.jsonl" });
  expect(await shop.items()).toEqual([{ id: "a", weight: 1.234, price: 12.5 }]);
});

const limits = (own) => ({ limits: { ...defaultLimits, ...own } });
test.each(
  [
    ["a.json", json.slice(0, -40), {}, "a.json:13: The file is cut short, after 1 records."],
    ["a.json", json.replace("19.99", "19,99"), {}, "a.json:12: This is not JSON"],
    ["a.json", jsonLines, {}, "add --format jsonl"],
    ["a.json", `{"new": ${json}, "old": ${json}}`, {}, 'a.json has the lists "new" and "old".'],
    ["a.json", '[{"id": "a", "variants": [{"id": "b"}]}]', {}, "Leave it out with --skip variants"],
    [
      "a.json",
      `[{"id": "${"x".repeat(100_000)}`,
      limits({ itemBytes: 1000 }),
      "a.json:1: This row is past the limit of 1000 bytes",
    ],
    ["a.jsonl", '[\n{"id": "a"}\n]', {}, "a.jsonl starts as one JSON list"],
    [
      "a.jsonl",
      jsonLines.replaceAll("\n", "").slice(0, -9),
      {},
      "a.jsonl:3: The file is cut short in this line.",
    ],
    ["a.jsonl", jsonLines.slice(0, -9), {}, "a.jsonl:3: The file is cut short in this line."],
    [
      "a.jsonl",
      `{"id": "a"}\n${"x".repeat(2000)}`,
      limits({ itemBytes: 1000 }),
      "a.jsonl:2: This row is past the limit",
    ],
    ["a.json", '{"images": [{"id": "b"}], "id": "a"}', {}, "Leave it out with --skip images"],
    ["a.csv", gzipSync("id\na\n"), {}, "If it is gzipped, add --format csv.gz."],
    ["a", gzipSync(jsonLines), { format: "jsonl" }, "If it is gzipped, add --format jsonl.gz."],
    ["a.csv", json, {}, "a.csv looks like JSON. Add --format json"],
    ["a.csv.gz", gzipSync("id\na\nb\n").subarray(0, -6), {}, "a.csv.gz is cut short"],
    ["a.csv.gz", "id\na\n", {}, "a.csv.gz is not whole gzip"],
    [
      "a.csv.gz",
      gzipSync(Buffer.alloc(1e6)),
      limits({ importBytes: 5000 }),
      "past the limit of 5000 bytes (ESPALIER_MAX_IMPORT_BYTES)",
    ],
    ["a.parquet", parquet.subarray(0, -20), {}, "a.parquet is cut short, or is not Parquet"],
    [
      "a.xlsx",
      workbook.subarray(0, -100),
      {},
      "a.xlsx is cut short, has a password, or is not an xlsx workbook",
    ],
    [
      "a.xlsx",
      workbook,
      limits({ workbookBytes: workbook.length }),
      "The unpacked size of a.xlsx in bytes is",
    ],
    [
      "a.xlsx",
      workbook,
      { sheet: "Product" },
      'a.xlsx has no sheet "Product". Did you mean "Products"?',
    ],
    [
      "a.xlsx",
      await workbookOf({ Men: sheet, Women: [["id"], ["a"]] }),
      {},
      'has the sheets "Men" and "Women", and either could be meant. Choose with --sheet.',
    ],
    ["a.xls", "", {}, "a.xls is a .xls file"],
    ["a", "", { format: "yaml" }, "--format yaml is not known."],
  ].map(([as, content, options, message]) => [message, as, content, options]),
)("refused: %s", async (message, as, content, options) => {
  expect(await refusal("items", content, { as, ...options })).toContain(message);
});
