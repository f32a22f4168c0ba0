// How many of an item's audience go on to buy it, against the shop's most active buyers. A server gets
// the first nine tenths of the orders, and is asked about the items that sold best in the ninth.
// Usage: npm run bench:audience -- DATA_FOLDER [--validation]. With that flag all is a tenth earlier.

import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { stringify } from "csv-stringify/sync";
import { mean, sampleStandardDeviation } from "simple-statistics";
import { startCommand, startServer } from "./server.js";

type Line = Record<"user_id" | "item_id" | "type" | "timestamp" | "order_id", string>;

const [data, flag] = process.argv.slice(2);
if (!data || (flag && flag !== "--validation"))
  throw new Error("Give the folder that holds items.csv and events.csv, and --validation or not.");
const [itemCount, depth, pastTenths] = [300, 100, flag ? 8 : 9];

const lines = (parse(readFileSync(join(data, "events.csv")), { columns: true }) as Line[])
  .filter(({ type, user_id, order_id }) => type === "purchase" && user_id && order_id)
  .map((line) => ({ line, ms: Date.parse(line.timestamp) }))
  .sort((a, b) => a.ms - b.ms)
  .map(({ line }) => line);
const places = new Map([...new Set(lines.map((line) => line.order_id))].map((id, at) => [id, at]));

function tenths(from: number, to: number): Line[] {
  return lines.filter(({ order_id }) => {
    const tenth = (10 * (places.get(order_id) as number)) / places.size;
    return tenth >= from && tenth < to;
  });
}

/** The distinct values of one column for each value of another, the longest first. */
function distinct(some: Line[], column: keyof Line, by: keyof Line): Map<string, Set<string>> {
  const sets = new Map<string, Set<string>>();
  for (const line of some) sets.set(line[by], (sets.get(line[by]) ?? new Set()).add(line[column]));
  return new Map([...sets].sort(([, a], [, b]) => b.size - a.size));
}

const past = tenths(0, pastTenths);
const buyers = distinct(past, "user_id", "item_id");
const laterBuyers = distinct(tenths(pastTenths, pastTenths + 1), "user_id", "item_id");
const sellers = distinct(tenths(pastTenths - 1, pastTenths), "user_id", "item_id");
const itemIds = [...sellers.keys()].slice(0, itemCount);

function precisionOf(itemId: string, userIds: string[]): number {
  return userIds.slice(0, depth).filter((id) => laterBuyers.get(itemId)?.has(id)).length / depth;
}

const folder = mkdtempSync(join(tmpdir(), "espalier-bench-"));
const ours: number[] = [];
const timesMs: number[] = [];
try {
  const storage = ["--data", join(folder, "shop")];
  writeFileSync(join(folder, "events.csv"), stringify(past, { header: true }));
  await startCommand(["import", "items", join(data, "items.csv"), ...storage]).finish();
  await startCommand(["import", "events", join(folder, "events.csv"), ...storage]).finish();
  const server = await startServer(["serve", ...storage]);
  try {
    for (const itemId of itemIds) {
      const startMs = performance.now();
      const { audience } = await server.ask<{ audience: { nodes: { id: string }[] } }>(
        "query ($itemId: ID!, $depth: Int!) { audience(itemId: $itemId, first: $depth) { nodes { id } } }",
        { itemId, depth },
      );
      timesMs.push(performance.now() - startMs);
      const userIds = audience.nodes.map(({ id }) => id);
      ours.push(precisionOf(itemId, userIds));
    }
  } finally {
    await server.stop();
  }
} finally {
  rmSync(folder, { recursive: true, force: true });
}

console.log(`Precision at ${depth}, over ${itemIds.length} items, with earlier buyers left out`);
console.log(`audience: ${mean(ours).toFixed(4)}`);
const rules = { "most orders": "order_id", "most different items": "item_id" } as const;
for (const [name, column] of Object.entries(rules)) {
  const active = [...distinct(past, column, "user_id").keys()];
  const theirs = itemIds.map((itemId) => {
    const strangers = active.filter((id) => !buyers.get(itemId)?.has(id));
    return precisionOf(itemId, strangers);
  });
  const gains = ours.map((precision, at) => precision - theirs[at]);
  const margin = (1.96 * sampleStandardDeviation(gains)) / Math.sqrt(gains.length);
  const ratio = (mean(ours) / mean(theirs)).toFixed(2);
  console.log(
    `The buyers with the ${name}: ${mean(theirs).toFixed(4)}. audience has ${ratio} times that, and gains ${mean(gains).toFixed(4)} ± ${margin.toFixed(4)}.`,
  );
}
const [firstMs, ...laterMs] = timesMs;
console.log(
  `The first query took ${firstMs.toFixed(0)} ms, and later ones ${mean(laterMs).toFixed(0)} ms.`,
);
