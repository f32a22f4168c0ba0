// A whole shop on a GPU against the CPU, through the real commands: a training, and then requests.
// Usage: npm run bench:devices -- FOLDER DEVICE... The folder has items.csv and events.csv.

import { join } from "node:path";
import { perSecond, printPairs } from "./load.js";
import { ScratchShops } from "./scratch-shops.js";
import { idsIn, type Server, startCommand, startServer } from "./server.js";
import { interleave, printRatio } from "./timing.js";

const [folder, ...gpus] = process.argv.slice(2);
if (gpus.length === 0) throw new Error("Give a data folder, and webgpu, cuda or both.");
const devices = ["cpu", ...gpus];
const [warmingRounds, rounds] = [1, 3];
const query = "query ($userId: ID) { recommendations(userId: $userId) { nodes { id title } } }";

const shops = await ScratchShops.open();
const servers: Server[] = [];

async function trainAndServe(device: string): Promise<() => Promise<unknown>> {
  const { settings } = await shops.add();
  for (const kind of ["items", "events"])
    await startCommand(["import", kind, join(folder, `${kind}.csv`)], settings).finish();
  const startMs = performance.now();
  await startCommand(["train", "--device", device], settings).finish();
  const seconds = (performance.now() - startMs) / 1000;
  const server = await startServer(["serve", "--device", device], settings);
  servers.push(server);
  const { models } = await server.ask<{
    models: { nodes: { validation: { model: { ndcg: number } } }[] };
  }>("{ models { nodes { validation { model { ndcg } } } } }");
  const ndcg = models.nodes[0].validation.model.ndcg.toFixed(4);
  console.log(`Training on ${device}: ${seconds.toFixed(0)} s, with a validation NDCG of ${ndcg}`);
  const users = await idsIn(server, "users");
  let turn = 0;
  return () => server.ask(query, { userId: users[turn++ % users.length] });
}

try {
  const requests: Record<string, () => Promise<unknown>> = {};
  for (const device of devices) requests[device] = await trainAndServe(device);
  for (const gpu of gpus) {
    const rates: [number, number][] = [];
    for (let round = 0; round < warmingRounds + rounds; round++)
      rates.push([await perSecond(requests[gpu]), await perSecond(requests.cpu)]);
    printPairs(`Lists, ${gpu} against the CPU`, "a second", rates.slice(warmingRounds));
    const timesMs = await interleave({ gpu: () => requests[gpu], cpu: () => requests.cpu }, 40);
    printRatio(`One request, ${gpu} against the CPU`, timesMs.gpu, timesMs.cpu);
  }
} finally {
  for (const server of servers) await server.stop();
  await shops.close();
}
