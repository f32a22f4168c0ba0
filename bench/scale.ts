// Shops of 12,000 to 10 million items on PostgreSQL, through the real commands.
// Usage: DATABASE_URL=... npm run bench:scale -- FOLDER [STEP]. It makes a database for each shop
// beside that one. The folder keeps the files, and the times of steps that then do not run again.
// With a STEP, such as "import events", it stops after that one.

import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import pg from "pg";
import { writeLargeShop } from "./large-shop.js";
import { type Server, startCommand, startServer, type Usage } from "./server.js";
import { interleave, printRatio, type Trial } from "./timing.js";

const [folder, lastStep] = process.argv.slice(2);
if (!folder || !process.env.DATABASE_URL) throw new Error("Give a folder, and DATABASE_URL.");

const [small, medium, large, largest] = [12_000, 100_000, 1_000_000, 10_000_000];
/** One pass, since the usual four take hours on two cores. */
const training = ["train", "--set", "epochs=1"];

type Figures = Usage & { seconds: number };

function settingsFor(size: number): Record<string, string> {
  const url = new URL(process.env.DATABASE_URL as string);
  url.pathname = `shop_${size}`;
  return { DATABASE_URL: url.href };
}

async function createShop(size: number): Promise<void> {
  if (existsSync(join(folder, `${size}`))) return;
  const client = new pg.Client(process.env.DATABASE_URL);
  await client.connect();
  await client.query(`CREATE DATABASE shop_${size}`).finally(() => client.end());
  await writeLargeShop(join(folder, `${size}`), size);
}

async function timeStep(step: string, size: number): Promise<Figures> {
  const record = join(folder, `${size}`, `${step}.json`);
  if (!existsSync(record)) {
    const [command, kind] = step.split(" ");
    const args = kind ? [command, kind, join(folder, `${size}`, `${kind}.csv`)] : training;
    const startMs = performance.now();
    const used = await startCommand(args, settingsFor(size)).finish();
    writeFileSync(
      record,
      JSON.stringify({ seconds: (performance.now() - startMs) / 1000, ...used }),
    );
  }
  return JSON.parse(readFileSync(record, "utf8"));
}

function requestsTo(server: Server, where?: object): Trial {
  return (turn) => () =>
    server.ask(
      `query ($userId: ID, $where: ItemFilter) {
        recommendations(userId: $userId, where: $where, options: { strategy: BEAM }) { nodes { id title } } }`,
      { userId: `user-${turn}`, where },
    );
}

async function compareServers(): Promise<void> {
  const servers: Server[] = [];
  try {
    for (const size of [small, largest]) {
      const startMs = performance.now();
      servers.push(await startServer(["serve"], settingsFor(size)));
      console.log(`Start at ${size}: ${((performance.now() - startMs) / 1000).toFixed(1)} s`);
    }
    for (const where of [undefined, { rule: "in_stock" }]) {
      const [few, many] = servers.map((server) => requestsTo(server, where));
      const times = await interleave({ few, many }, 200);
      printRatio(
        `A request at ${largest} against ${small}, ${where?.rule ?? "no filter"}`,
        times.many,
        times.few,
      );
    }
  } finally {
    for (const server of servers)
      console.log(`A server's peak: ${(await server.stop()).peakMegabytes} MB`);
  }
}

for (const size of [small, medium, large, largest]) await createShop(size);
const steps = ["import items", "import events", "train"];
for (const step of steps) {
  await timeStep(step, small);
  const [before, after] = [await timeStep(step, medium), await timeStep(step, large)];
  for (const name of ["seconds", "processorSeconds", "peakMegabytes"] as const) {
    const growth = (after[name] / before[name]).toFixed(1);
    console.log(`${step}, ${name}: ${growth} times, ${after[name]} against ${before[name]}`);
  }
  if (step === lastStep) process.exit();
}
for (const step of steps) console.log(`${step} at ${largest}:`, await timeStep(step, largest));
await compareServers();
