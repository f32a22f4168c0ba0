// What each page of the console loads from a large shop, which it generates in an empty database.
// Usage: npm run bench:console -- CHROMIUM [ITEMS] [SETS], with DATABASE_URL or ESPALIER_DATA.

import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { writeLargeShop } from "./large-shop.js";
import { adminKey, startCommand, startServer } from "./server.js";
import { upsertSet } from "./trials/shop.js";

const [executablePath, items = 1_000_000, sets = 5_000] = process.argv.slice(2);
if (!executablePath) throw new Error("Give the path of Chromium.");
if (!process.env.DATABASE_URL && !process.env.ESPALIER_DATA)
  throw new Error("Set DATABASE_URL or ESPALIER_DATA.");

const pages = `try sets sets/set-7 new-set placements new-placement catalog catalog/blocks
  catalog/upload models keys`.split(/\s+/);

function longestList(value: unknown): number {
  if (typeof value !== "object" || value === null) return 0;
  return Math.max(
    Array.isArray(value) ? value.length : 0,
    ...Object.values(value).map(longestList),
  );
}

const folder = mkdtempSync(join(tmpdir(), "espalier-bench-"));
await writeLargeShop(folder, Number(items));
await startCommand(["import", "items", join(folder, "items.csv")]).finish();
rmSync(folder, { recursive: true });

const server = await startServer(["serve"]);
const browser = await chromium.launch({ executablePath });
try {
  for (let set = 0; set < Number(sets); set++)
    await upsertSet(server, `set-${set}`, { rule: `price < ${2 + set / 10}` });
  const page = await browser.newPage();
  await page.goto(`${server.origin}/console/`);
  await page.getByLabel("Key").fill(adminKey);
  await page.keyboard.press("Enter");
  await page.getByRole("link", { name: "Try it", exact: true }).waitFor();

  const answers: string[] = [];
  await page.route("**/graphql", async (route) => {
    const response = await route.fetch();
    answers.push(await response.text());
    await route.fulfill({ response });
  });
  for (const path of ["", ...pages]) {
    // Another fragment alone would not load the page anew.
    await page.goto("about:blank");
    answers.length = 0;
    await page.goto(`${server.origin}/console/#/${path}`, { waitUntil: "networkidle" });
    const failed = answers.find((text) => JSON.parse(text).errors);
    if (failed) throw new Error(failed);
    if (answers.length === 0) throw new Error(`/${path} asked for nothing.`);
    const kilobytes = (Buffer.byteLength(answers.join("")) / 1000).toFixed(1);
    const longest = Math.max(0, ...answers.map((text) => longestList(JSON.parse(text))));
    console.log(`/${path}: ${answers.length} answers, ${kilobytes} kB, longest list ${longest}`);
  }
} finally {
  await browser.close();
  await server.stop();
}
