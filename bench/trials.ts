// The long forms of the trials that the tests run briefly. Each writes to its database, so give
// it an empty one. Usage: npm run bench:trials -- NAME [SIZE], with DATABASE_URL or ESPALIER_DATA.
// The trials failovers, outages, schemas and installs set up all that they need.

import { exec, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { askForTooMuch } from "./trials/answers.js";
import { workBeside } from "./trials/beside.js";
import { importAgainstCopy } from "./trials/bulk-events.js";
import { Cluster, runSql } from "./trials/cluster.js";
import { startCompany } from "./trials/company.js";
import { failOver } from "./trials/failovers.js";
import { installEveryWay } from "./trials/installs.js";
import { killWhileWriting } from "./trials/kills.js";
import { outages, sitOut } from "./trials/outages.js";
import { restartUnderLoad, startReplicas, swapUnderLoad, writeThenAsk } from "./trials/replicas.js";
import { soak } from "./trials/soak.js";

function setting(name: string): string {
  const value = process.env[name];
  if (!value) throw new Error(`This trial needs ${name}.`);
  return value;
}

async function withReplicas(rounds = 10_000): Promise<void> {
  const restart = setting("RESTART_POSTGRES");
  const replicas = await startReplicas({ DATABASE_URL: setting("DATABASE_URL") });
  try {
    console.log(`Stale answers in ${rounds} rounds:`, await writeThenAsk(replicas, rounds));
    console.log("Models swapped 50 times:", await swapUnderLoad(replicas, 50));
    for (let time = 0; time < 5; time++)
      console.log(
        "PostgreSQL restarted:",
        await restartUnderLoad(replicas, () => promisify(exec)(restart)),
      );
  } finally {
    await Promise.all(replicas.servers.map(({ stop }) => stop()));
  }
}

async function inFolder(work: (folder: string) => Promise<void>): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), "espalier-trial-"));
  await work(folder).finally(() => rmSync(folder, { recursive: true, force: true }));
}

function onCluster(work: (cluster: Cluster) => Promise<void>): Promise<void> {
  return inFolder((folder) => {
    const cluster = new Cluster(folder);
    return work(cluster).finally(() => cluster.stop());
  });
}

async function withFailovers(cluster: Cluster, times: number): Promise<void> {
  await runSql(cluster.url, "CREATE DATABASE shop");
  const replicas = await startReplicas({ DATABASE_URL: cluster.urlOf("shop") });
  try {
    console.log(await failOver(cluster, replicas, times));
  } finally {
    await Promise.all(replicas.servers.map(({ kill }) => kill()));
  }
}

async function withOutages(times = 20): Promise<void> {
  const trying = Object.entries(outages).map(([kind, prepare]) =>
    inFolder(async (folder) => {
      const { log, ...report } = await sitOut(await prepare(folder), times);
      console.log(kind, report);
    }),
  );
  // Each cleans up after itself before a failure ends the process.
  await Promise.allSettled(trying);
  await Promise.all(trying);
}

/** Two files run at a time, each with a role and schemas of its own. */
async function testInSchemas(cluster: Cluster): Promise<void> {
  const { port, stop } = await startCompany(cluster);
  const env = { ...process.env, TEST_COMPANY: JSON.stringify([cluster.url, port]) };
  const running = spawn(
    "npx",
    ["vitest", "run", "test/resolvers", "test/lists/placements", "test/store/events"],
    { env, stdio: "inherit" },
  );
  [process.exitCode] = await once(running, "exit").finally(stop);
}

const trials: Record<string, (size?: number) => Promise<void>> = {
  async kills(kills = 200) {
    if (!process.env.DATABASE_URL) setting("ESPALIER_DATA");
    console.log(await killWhileWriting({}, kills));
  },
  async answers(atOnce = 50) {
    if (!process.env.DATABASE_URL) setting("ESPALIER_DATA");
    const sizes = { heapMegabytes: 512, largeRows: 500, atOnce };
    console.log(await askForTooMuch({}, sizes, (outcome) => console.log(JSON.stringify(outcome))));
  },
  replicas: withReplicas,
  failovers: (times = 200) => onCluster((cluster) => withFailovers(cluster, times)),
  outages: withOutages,
  schemas: () => onCluster(testInSchemas),
  installs: () => inFolder(installEveryWay),
  beside: (items = 100_000) => workBeside({ ESPALIER_DATA: setting("ESPALIER_DATA") }, items),
  soak: (minutes = 30) => soak(setting("ESPALIER_DATA"), minutes),
  events: (count = 10_000_000) => importAgainstCopy(setting("DATABASE_URL"), count),
};

const [name, size] = process.argv.slice(2);
if (!Object.hasOwn(trials, name))
  throw new Error(`Name one of: ${Object.keys(trials).join(", ")}.`);
await trials[name](size ? Number(size) : undefined);
