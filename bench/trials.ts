// The long forms of the trials that the tests run briefly. Each writes to its database, so give
// it an empty one. Usage: npm run bench:trials -- NAME [SIZE], with DATABASE_URL or ESPALIER_DATA.

import { exec } from "node:child_process";
import { promisify } from "node:util";
import { askForTooMuch } from "./trials/answers.js";
import { workBeside } from "./trials/beside.js";
import { importAgainstCopy } from "./trials/bulk-events.js";
import { killWhileWriting } from "./trials/kills.js";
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
  beside: (items = 100_000) => workBeside({ ESPALIER_DATA: setting("ESPALIER_DATA") }, items),
  soak: (minutes = 30) => soak(setting("ESPALIER_DATA"), minutes),
  events: (count = 10_000_000) => importAgainstCopy(setting("DATABASE_URL"), count),
};

const [name, size] = process.argv.slice(2);
if (!Object.hasOwn(trials, name))
  throw new Error(`Name one of: ${Object.keys(trials).join(", ")}.`);
await trials[name](size ? Number(size) : undefined);
