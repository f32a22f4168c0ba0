import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { importFiles } from "../../src/import/import-file.js";
import { BadRows } from "../../src/import/steps.js";
import { temporaryDatabase, temporaryFolder } from "../support/database.js";

const db = await temporaryDatabase();

async function excerpts(kind, name, content) {
  const path = join(temporaryFolder(), name);
  writeFileSync(path, content);
  const task = { kind, paths: [path], dryRun: true, allRows: true };
  const { badRows } = await importFiles(task, (use) => use(db));
  return badRows.listed.map(({ line, excerpt }) => [line, excerpt]);
}

test("a list of all bad rows is bounded by its text too, and still counts them all", () => {
  const rows = new BadRows({ table: { name: "" }, options: { allRows: true } });
  const message = "x".repeat(10_000);
  for (let line = 1; line <= 3_000; line++) rows.add(line, message);
  expect([rows.count, rows.listed.length]).toEqual([3_000, 2_000]);
});

test("a listed row is quoted by its filled cells, as the file has them", async () => {
  const events = "Export\n\nuser;item;quantity\nann;a;1\nbob;b;many\nann;c;1;extra\n";
  expect(await excerpts("events", "orders.csv", events)).toEqual([
    [5, 'user "bob", item "b", quantity "many"'],
    [6, 'user "ann", item "c", quantity "1", "extra"'],
  ]);
  const items = JSON.stringify([{ id: "a" }, { title: "x".repeat(50), tags: ["red", "new"] }]);
  expect(await excerpts("items", "items.json", items)).toEqual([
    [2, `title "${"x".repeat(40)}…", tags "red, new"`],
  ]);
});

test("records that share a line are not quoted, since another's cells would mislead", async () => {
  const records = ["<item><id>a</id><title>Good</title></item>", "<item><title>Bad</title></item>"];
  const feed = (between) => `<rss><channel>${records.join(between)}</channel></rss>`;
  expect(await excerpts("items", "feed.xml", feed("\n"))).toEqual([[2, 'title "Bad"']]);
  expect(await excerpts("items", "feed.xml", feed(""))).toEqual([[1, undefined]]);
});
