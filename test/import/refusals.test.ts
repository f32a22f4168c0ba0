import { expect, test } from "vitest";
import { openSource } from "../../src/import/source.js";
import { check, refusal } from "./files.js";

const encodingAdvice =
  "Save it as UTF-8, or name its encoding, such as --encoding windows-1252 or --encoding utf-16le.";
const gzipAdvice = "If it is gzipped, add --format csv.gz.";
const openQuote =
  'A quote that opens in this row is not closed at the end of its cell. Close it, and write a quote inside a quoted cell as "".';
const pastLimit =
  "This row is past the limit of 262144 bytes (ESPALIER_MAX_ITEM_BYTES). Look for a quote that is not closed, or shorten the row.";

test("a missing file and a folder are named", async () => {
  await expect(openSource("items", "none.csv")).rejects.toThrow(
    "There is no file none.csv. Check the path.",
  );
  await expect(openSource("items", "test")).rejects.toThrow("test is a folder. Name a file in it.");
});

test.each([
  [
    "an empty file",
    "items",
    " \n\n",
    {},
    "shop.csv is empty. It needs a row of column names, then the data.",
  ],
  [
    "a header alone",
    "users",
    "id,age\n,\n",
    {},
    "shop.csv has a header but no rows. Export it again with its data.",
  ],
  [
    "no ID column",
    "items",
    "code;kind\n1;product\n",
    {},
    'shop.csv has no item ID column. Name it with --map id=COLUMN. The header on line 1 has "code", "kind".',
  ],
  [
    "no user column",
    "events",
    "who,sku\n1,2\n",
    {},
    'shop.csv has no user ID column. Name it with --map userId=COLUMN. The header on line 1 has "who", "sku".',
  ],
  [
    "two likely columns",
    "items",
    "Product ID,SKU\n1,2\n",
    {},
    'shop.csv has more than one column that could be id: "Product ID" and "SKU". Choose with --map, such as --map "id=Product ID".',
  ],
  [
    "a repeated column",
    "items",
    "id,id\n1,2\n",
    {},
    'shop.csv has 2 columns named "id". Rename all but one.',
  ],
  [
    "two columns for one attribute",
    "items",
    "id,Price,price ($)\n1,2,3\n",
    {},
    'shop.csv has the columns "Price" and "price ($)", which would both be the attribute price. Rename one.',
  ],
  [
    "--map with no such column",
    "items",
    "Handle,x\n1,2\n",
    { map: ["id=Handel"] },
    '--map names the column "Handel", which shop.csv does not have. Did you mean "Handle"? The header on line 1 has "Handle", "x".',
  ],
  [
    "--map with no such field",
    "items",
    "id\n1\n",
    { map: ["titel=x"] },
    '--map names the field "titel", but the fields are id, title, description, vector, parentId. Did you mean "title"?',
  ],
  [
    "--map with no =",
    "items",
    "id\n1\n",
    { map: ["Handle"] },
    "--map Handle is not FIELD=COLUMN. Write it like id=Code.",
  ],
  [
    "--list on a field",
    "items",
    "id,Name\n1,a\n",
    { list: ["Name=,"] },
    '--list names the column "Name", which is the title and cannot be a list. Name an attribute\'s column.',
  ],
  [
    "an empty --type",
    "events",
    "user,item\n1,2\n",
    { type: "" },
    "--type: The type is empty. Give a word such as purchase.",
  ],
  [
    "a --type with no such type",
    "items",
    "id,a\n1,2\n",
    { type: "a=int" },
    "--type a=int is not COLUMN=TYPE. Write it like Stock=text, with one of number, boolean, date-time, text.",
  ],
  [
    "Windows text",
    "items",
    Buffer.from("id\ncafé\n", "latin1"),
    {},
    `shop.csv is not UTF-8 text. ${encodingAdvice} ${gzipAdvice}`,
  ],
  [
    "UTF-16",
    "items",
    Buffer.from("\ufeffid\n1\n", "utf16le"),
    {},
    `shop.csv is not UTF-8 text. ${encodingAdvice} ${gzipAdvice}`,
  ],
  [
    "UTF-16 with no mark",
    "items",
    Buffer.from("id,a\n1,2\n", "utf16le"),
    {},
    `shop.csv has NUL characters in its header. ${encodingAdvice}`,
  ],
  [
    "an unknown encoding",
    "items",
    "id\n1\n",
    { encoding: "ansi" },
    "--encoding ansi is not known. Use a name such as utf-8, utf-16le, windows-1252 or shift_jis.",
  ],
  [
    "a quote open at the end",
    "items",
    'id,a\r\n1,"x\r\ny"\r\n2,"z\r\n3,w\r\n',
    {},
    `shop.csv:4: ${openQuote}`,
  ],
  [
    "a quote open up to the next one",
    "items",
    'id,a\n1,"x\n2,y\n3,"z"\n',
    {},
    `shop.csv:2: ${openQuote}`,
  ],
  [
    "a quote open in a long file",
    "items",
    `id,a\n1,x\n2,"y\n${"3,z\n".repeat(100_000)}`,
    {},
    `shop.csv:3: ${pastLimit}`,
  ],
  ["a long line", "items", `id,a\n1,x\n2,${"y".repeat(300_000)}\n`, {}, `shop.csv:3: ${pastLimit}`],
  [
    "a long line of separators",
    "items",
    `id,a\n1,x\n2${",".repeat(400_000)}\n`,
    {},
    `shop.csv:3: ${pastLimit}`,
  ],
  [
    "a day that could be a month",
    "events",
    "user,item,date\n1,2,01/01/2024\n1,2,01/02/2024\n",
    {},
    'shop.csv:3: "01/02/2024" in the column "date" is 2024-02-01 with --date-format day-first and 2024-01-02 with --date-format month-first. Add the one that is meant.',
  ],
  [
    "dates in both orders",
    "items",
    "id,sale\n1,13/01/2024\n2,01/14/2024\n3,03/04/2024\n",
    {},
    'shop.csv:4: "03/04/2024" in the column "sale" is 2024-04-03 with --date-format day-first and 2024-03-04 with --date-format month-first. Add the one that is meant.',
  ],
  [
    "a comma that could group",
    "items",
    'id,price\n1,"1,234"\n',
    {},
    'shop.csv:2: "1,234" in the column "price" is 1234 with --decimal point and 1.234 with --decimal comma. Add the one that is meant.',
  ],
  [
    "a point that could group",
    "items",
    "id;price\n1;1.234\n",
    {},
    'shop.csv:2: "1.234" in the column "price" is 1.234 with --decimal point and 1234 with --decimal comma. Add the one that is meant.',
  ],
  [
    "times that are all unreadable",
    "events",
    "user,item,date\n1,2,45365\n",
    {},
    'shop.csv:2: date: "45365" is not a time that Espalier can read. Nor is any other cell of that column. Give the form with --date-format (seconds, spreadsheet, or a pattern such as "dd/MM/yyyy HH:mm"), or leave the column out with --map occurredAt=',
  ],
  [
    "an unknown date format",
    "items",
    "id\n1\n",
    { dateFormat: "%d.%m" },
    '--date-format %d.%m is not known. Use day-first, month-first, year-first, seconds, milliseconds, spreadsheet, or a pattern with yyyy, MM and dd, such as "dd/MM/yyyy HH:mm".',
  ],
  [
    "a bad row with --strict",
    "events",
    "user,item\n1,2\n1,\n",
    { strict: true },
    "shop.csv:3: item: The ID is empty.\nNothing was imported, because 1 row is bad. Correct the file, or leave out --strict to import the rest.",
  ],
])("%s is refused before anything is written", async (_, kind, content, options, message) => {
  expect(await refusal(kind, content, options)).toBe(message);
});

test("every bad row is counted, and the first hundred are listed", async () => {
  const { badRows } = await check("events", `user,item\n${"1,\n".repeat(150)}`);
  expect([badRows.count, badRows.listed.length, badRows.listed[99].line]).toEqual([150, 100, 101]);
});
