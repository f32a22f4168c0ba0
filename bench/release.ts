// Times a training and requests against another build, such as an earlier release.
// Usage: npm run bench:release -- FOLDER OTHER_CHECKOUT DATA_FOLDER... The trained shops are kept in
// FOLDER, and a later run times only requests.

import { existsSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { type Server, startCommand, startServer } from "./server.js";
import { interleave, printRatio } from "./timing.js";

const [folder, other, ...dataFolders] = process.argv.slice(2);
if (dataFolders.length === 0)
  throw new Error("Give a folder, a built checkout, and folders with items.csv and events.csv.");
const programs = { now: undefined, before: resolve(other, "dist/cli/main.js") };

async function serve(data: string, build: keyof typeof programs): Promise<Server> {
  const shop = join(folder, `${basename(data)}-${build}`);
  const run = (...args: string[]): Promise<unknown> =>
    startCommand([...args, "--data", shop], {}, programs[build]).finish();
  if (!existsSync(shop)) {
    for (const kind of ["items", "events"]) await run("import", kind, join(data, `${kind}.csv`));
    const startMs = performance.now();
    await run("train");
    console.log(`Training, ${build}: ${((performance.now() - startMs) / 1000).toFixed(0)} s`);
  }
  return startServer(["serve", "--data", shop], {}, programs[build]);
}

async function timeRequests(now: Server, before: Server): Promise<void> {
  type Ids = { nodes: { id: string }[] };
  const { users, items } = await now.ask<{ users: Ids; items: Ids }>(
    "{ users(first: 500) { nodes { id } } items(first: 500) { nodes { id } } }",
  );
  const requests: [string, string, Ids][] = [
    ["A user's list", "recommendations(userId: $id)", users],
    ["A visitor's list after one view", "recommendations(recentItemIds: [$id])", items],
  ];
  for (const [name, field, { nodes }] of requests) {
    const query = `query ($id: ID!) { ${field} { nodes { id title } } }`;
    const trialOf = (server: Server) => (turn: number) => (): Promise<unknown> =>
      server.ask(query, nodes[turn % nodes.length]);
    const timesMs = await interleave({ now: trialOf(now), before: trialOf(before) }, nodes.length);
    printRatio(name, timesMs.now, timesMs.before);
  }
}

for (const data of dataFolders) {
  console.log(basename(data));
  const [now, before] = [await serve(data, "now"), await serve(data, "before")];
  await timeRequests(now, before).finally(() => Promise.all([now.stop(), before.stop()]));
}
