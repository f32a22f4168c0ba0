// Times the commands that a new user runs, each in a process of its own, with its peak memory.
// Usage: npm run bench:commands -- DATA_FOLDER

import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startCommand, startServer } from "./server.js";

const data = process.argv[2];
if (!data) throw new Error("Give the folder that holds items.csv and events.csv.");

function secondsSince(startMs: number): string {
  return `${((performance.now() - startMs) / 1000).toFixed(1)} s`;
}

async function time(name: string, args: string[]): Promise<void> {
  const startMs = performance.now();
  const { peakMegabytes } = await startCommand(args).finish();
  console.log(`${name}: ${secondsSince(startMs)}, ${peakMegabytes} MB`);
}

const folder = mkdtempSync(join(tmpdir(), "espalier-bench-"));
try {
  for (const kind of ["items", "events"]) {
    await time(`import ${kind}`, ["import", kind, join(data, `${kind}.csv`), "--data", folder]);
  }
  await time("train", ["train", "--data", folder]);
} finally {
  rmSync(folder, { recursive: true, force: true });
}

const startMs = performance.now();
const demo = await startServer(["demo"]);
await demo.ask("{ users(first: 1) { nodes { recommendations { nodes { title } } } } }");
console.log(`demo, to its first recommendation: ${secondsSince(startMs)}`);
await demo.stop();
