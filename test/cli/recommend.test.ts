// The mailing command with each kind of list.

import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { expect, test } from "vitest";
import { upsertItems } from "../../src/store/catalog/items.js";
import { openDatabase } from "../../src/store/database/database.js";
import { recordEvents } from "../../src/store/events/record.js";
import { espalier } from "../support/cli.js";
import { temporaryFolder } from "../support/database.js";
import { order } from "../support/lists.js";

const folder = temporaryFolder();
const db = await openDatabase({ folder });
await upsertItems(
  db,
  ["pot", "cup", "rug"].map((id) => ({ id, title: `Blue ${id}` })),
);
await recordEvents(db, [
  ...["ann", "bea"].flatMap((userId) => order(userId, ["pot", "cup"])),
  { userId: "cy", itemId: "rug", type: "view" },
]);
await db.close();

async function mail(...args) {
  const file = join(temporaryFolder(), "lists.csv");
  const result = await espalier(["recommend", file, "--data", folder, "--first", "1", ...args]);
  const rows = existsSync(file) ? parse(readFileSync(file), { columns: true }) : undefined;
  return { ...result, rows };
}

test.each([
  [
    "boughtTogether --item pot",
    { user_id: "ann", item_id: "cup", reason: "BOUGHT_WITH", reason_item_id: "pot" },
  ],
  ["popular --by viewed", { user_id: "ann", item_id: "rug", source: "POPULAR", reason: "" }],
  ["rank --item rug --item cup", { user_id: "ann", item_id: "cup", reason: "BOUGHT_BEFORE" }],
  ["search --text rugs", { user_id: "ann", item_id: "rug" }],
])("--list %s writes that list for every user", async (args, first) => {
  const { rows } = await mail("--reasons", "--list", ...args.split(" "));
  expect(rows).toMatchObject([first, { user_id: "bea" }, { user_id: "cy" }]);
});

test("a user with no purchases gets no row of buyAgain, and the command says so", async () => {
  const { rows, stdout } = await mail("--list", "buyAgain");
  expect(rows.map(({ user_id }) => user_id)).toEqual(["ann", "bea"]);
  expect(stdout).toContain("The list was empty for 1 user.");
});

test.each([
  ["--list search", "The list search needs --text."],
  ["--item pot", "The list recommendations takes no --item."],
  ["--list similar --item pot --item cup", "The list similar starts from one item."],
  ["--list boughtTogether --item pto", 'There is no item "pto".'],
])("%s is refused, and writes no file", async (args, message) => {
  const { rows, status, stderr } = await mail(...args.split(" "));
  expect([rows, status, stderr]).toEqual([undefined, 1, expect.stringContaining(message)]);
});
