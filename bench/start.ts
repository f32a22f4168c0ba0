// How long a server of a large catalog takes to start, against another build's on a copy of the same shop.
// Usage: npm run bench:start -- SHOP OTHER_CHECKOUT OTHER_SHOP. Each shop is a PostgreSQL URL.

import { resolve } from "node:path";
import { setTimeout } from "node:timers/promises";
import { main, settingsOf, startServer } from "./server.js";
import { printRatio } from "./timing.js";
import { runSql } from "./trials/cluster.js";

const [shop, other, otherShop] = process.argv.slice(2);
if (!otherShop) throw new Error("Give a shop, a built checkout, and a shop of that checkout's.");
const [rounds, mostWaitSeconds] = [3, 900];

async function timeStart(
  which: string,
  program: string,
  meanwhile?: () => Promise<void>,
): Promise<number> {
  const startMs = performance.now();
  const server = await startServer(["serve"], settingsOf(which), program);
  const elapsedMs = performance.now() - startMs;
  await meanwhile?.();
  console.log(
    `${program}: ${(elapsedMs / 1000).toFixed(1)} s, ${(await server.stop()).peakMegabytes} MB`,
  );
  return elapsedMs;
}

async function untilCheckpoints(): Promise<void> {
  const both = `SELECT FROM "Checkpoint" catalog, "CountsCheckpoint" counts
    WHERE catalog.outline IS NOT NULL AND counts.outline IS NOT NULL`;
  for (let seconds = 0; seconds < mostWaitSeconds; seconds++) {
    if ((await runSql(shop, both)).length > 0) return;
    await setTimeout(1000);
  }
  console.log("The server has not made both checkpoints.");
}

// The first start upgrades the database if need be. The second has no checkpoints, and makes them.
await timeStart(shop, main);
for (const table of ["Checkpoint", "CountsCheckpoint"])
  await runSql(shop, `DELETE FROM "${table}"`);
const withNoneMs = await timeStart(shop, main, untilCheckpoints);
const [ownMs, otherMs]: number[][] = [[], []];
for (let round = 0; round < rounds; round++) {
  ownMs.push(await timeStart(shop, main));
  otherMs.push(await timeStart(otherShop, resolve(other, "dist/cli/main.js")));
}
printRatio("A start", ownMs, otherMs);
printRatio("One with no checkpoint", Array(rounds).fill(withNoneMs), otherMs);
