// Times the commands that a new user runs, each in a process of its own, with its peak memory.
// Usage: npm run bench:commands -- DATA_FOLDER [import] [train] [demo]

import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { GraphQLClient } from "graphql-request";

const [data, ...chosen] = process.argv.slice(2);
if (!data) throw new Error("Give the folder that holds items.csv and events.csv.");
const steps = chosen.length > 0 ? chosen : ["import", "train", "demo"];

const main = fileURLToPath(new URL("../dist/cli/main.js", import.meta.url));
const reportPeak = `data:text/javascript,process.on("exit", () => console.log("peak", process.resourceUsage().maxRSS))`;
const key = "the-key-of-the-benchmark";

function start(args: string[]): ChildProcessWithoutNullStreams {
  const env = { PATH: process.env.PATH, ESPALIER_ADMIN_KEY: key };
  return spawn(process.execPath, ["--import", reportPeak, main, ...args], { env });
}

function secondsSince(startMs: number): string {
  return `${((performance.now() - startMs) / 1000).toFixed(1)} s`;
}

async function time(name: string, args: string[]): Promise<void> {
  const startMs = performance.now();
  const child = start(args);
  const [stdout, stderr, [status]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, "close"),
  ]);
  if (status !== 0) throw new Error(stderr);
  const peakKilobytes = Number(/peak (\d+)\n$/.exec(stdout)?.[1]);
  console.log(`${name}: ${secondsSince(startMs)}, ${Math.round(peakKilobytes / 1024)} MB`);
}

async function timeDemo(): Promise<void> {
  const startMs = performance.now();
  const child = start(["demo", "--port", "0"]);
  child.stderr.resume();
  for await (const line of createInterface(child.stdout)) {
    const url = /^Serving GraphQL at (\S+)/.exec(line)?.[1];
    if (!url) continue;
    const client = new GraphQLClient(url, { headers: { Authorization: `Bearer ${key}` } });
    await client.request("{ users(first: 1) { nodes { recommendations { nodes { title } } } } }");
    console.log(`demo, to its first recommendation: ${secondsSince(startMs)}`);
    child.kill("SIGINT");
  }
}

const folder = mkdtempSync(join(tmpdir(), "espalier-bench-"));
try {
  if (steps.includes("import") || steps.includes("train")) {
    for (const kind of ["items", "events"]) {
      await time(`import ${kind}`, ["import", kind, join(data, `${kind}.csv`), "--data", folder]);
    }
  }
  if (steps.includes("train")) await time("train", ["train", "--data", folder]);
  if (steps.includes("demo")) await timeDemo();
} finally {
  rmSync(folder, { recursive: true, force: true });
}
