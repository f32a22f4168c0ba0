// Times the import of each system's export, for some rows and for ten times as many.
// Usage: npm run bench:imports -- [ROWS]. The files are generated.

import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Kind } from "../src/import/fields.js";
import { importFiles } from "../src/import/import-file.js";
import { openDatabase } from "../src/store/database/database.js";

interface Export {
  name: string;
  kind: Kind;
  /** What stands before the rows, and after them. */
  frame: [string, string?];
  row(at: number): string;
}

const rowCount = Number(process.argv[2] ?? 3_000);
const timeOf = (at: number): Date => new Date(Date.UTC(2025, 0) + at * 60_000);
/** Four rows make a product, or an order. */
const group = (at: number): number => at >> 2;

const exports: Export[] = [
  {
    name: "shopify-products.csv",
    kind: "items",
    frame: ["Handle,Title,Option1 Name,Option1 Value,Variant SKU,Variant Price,Status"],
    row: (at) => `p${group(at)},Product ${group(at)},Size,${at % 4},'${at},9.50,active`,
  },
  {
    name: "shopify-orders.csv",
    kind: "events",
    frame: ["Name,Email,Financial Status,Created at,Lineitem quantity,Lineitem name,Lineitem sku"],
    row: (at) =>
      `#${group(at)},c${group(at)}@example.org,${group(at) % 20 ? "paid" : "refunded"},${timeOf(group(at)).toISOString()},1,Product ${group(at)} - ${at % 4},${at % 3 ? at : ""}`,
  },
  {
    name: "shopify-customers.csv",
    kind: "users",
    frame: ["Customer ID,Email,Total Orders"],
    row: (at) => `'${at},c${at}@example.org,1`,
  },
  {
    name: "woocommerce.csv",
    kind: "items",
    frame: ["ID,Typ,Artikelnummer,Name,Vorrätig?,Übergeordnetes Produkt"],
    row: (at) =>
      at % 4
        ? `9${at}9,variation,W${at},Ware,1,W${at - (at % 4)}`
        : `9${at}9,variable,W${at},Ware,1,`,
  },
  {
    name: "magento.csv",
    kind: "items",
    frame: ["sku,product_type,name,additional_attributes,configurable_variations"],
    row: (at) =>
      at % 4
        ? `M${at},simple,Part,size=${at % 4},`
        : `M${at},configurable,Whole,,sku=M${at + 1}|sku=M${at + 2}|sku=M${at + 3}`,
  },
  {
    name: "feed.xml",
    kind: "items",
    frame: ["<rss><channel>", "</channel></rss>"],
    row: (at) =>
      `<item><g:id>F${at}</g:id><g:price>9.50 EUR</g:price><g:item_group_id>G${group(at)}</g:item_group_id></item>`,
  },
  {
    name: "ga4.csv",
    kind: "events",
    frame: ["event_timestamp,event_name,user_pseudo_id,item_id"],
    row: (at) => `${timeOf(at).getTime()}000,view_item,${group(at)}.17,F${at}`,
  },
  {
    name: "segment.jsonl",
    kind: "events",
    frame: [""],
    row: (at) =>
      JSON.stringify({
        ...{
          event: "Order Completed",
          anonymousId: `a${at}`,
          messageId: `m${at}`,
          timestamp: timeOf(at),
        },
        properties: { order_id: `o${at}`, products: [{ product_id: `M${at}` }] },
      }),
  },
];

/** The milliseconds of each export, all imported into one new shop. */
async function timeShop(count: number): Promise<number[]> {
  const folder = mkdtempSync(join(tmpdir(), "espalier-bench-"));
  const db = await openDatabase({ folder: join(folder, "shop") });
  const timesMs: number[] = [];
  try {
    for (const {
      name,
      kind,
      frame: [head, foot = ""],
      row,
    } of exports) {
      const path = join(folder, name);
      writeFileSync(
        path,
        [head, ...Array.from({ length: count }, (_, at) => row(at)), foot].join("\n"),
      );
      const startMs = performance.now();
      const { badRows } = await importFiles({ kind, paths: [path] }, (use) => use(db));
      if (badRows.count > 0) throw new Error(JSON.stringify(badRows.listed[0]));
      timesMs.push(performance.now() - startMs);
    }
  } finally {
    await db.close();
    rmSync(folder, { recursive: true });
  }
  return timesMs;
}

const [few, many] = [await timeShop(rowCount), await timeShop(10 * rowCount)];
for (const [at, { name }] of exports.entries()) {
  const [small, large] = [few[at], many[at]].map((ms) => (ms / 1000).toFixed(1));
  console.log(
    `${name.padEnd(24)} ${(many[at] / few[at]).toFixed(1)} times: ${large} s against ${small} s`,
  );
}
