// Where the time of one user's list goes, from the socket to the answer, by V8's sampling profiler.
// Usage: npm run bench:profile -- SHOP, a trained data folder or PostgreSQL URL.

import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import type { Profiler } from "node:inspector";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { idsIn, main, settingsOf, startServer } from "./server.js";

const [shop] = process.argv.slice(2);
if (!shop) throw new Error("Give a data folder or a PostgreSQL URL.");
const [warmingRequests, requests] = [6000, 3000];

/** A sample counts for the innermost call on its stack whose file fits one of these. */
const parts: [name: string, files: RegExp][] = [
  ["Logging the list, after the answer", /store\/ledger|request-log|events\/traffic|@prisma/],
  ["The log and the metrics", /pino|sonic-boom|prom-client|server\/(observer|metrics)/],
  ["Reading the history", /node_modules\/pg|store\/(database|events\/histories)|follower/],
  ["Messages between threads", /birpc|internal\/worker|models\/threads|model-client|batching/],
  ["ONNX Runtime: the search and the ranker", /onnxruntime|tensor\/(session|runtime)/],
  [
    "Their inputs and outputs",
    /second-stage|code-search|generative\/|engine\/(decoder|dead|search|view|live|layouts)/,
  ],
  ["Signals", /lists\/rank\//],
  ["Counted sources", /lists\/sources\/(?!open)/],
  ["Plan, filter, arrange and items", /dist\/(lists|constraints)\/|shown-items/],
  [
    "GraphQL",
    /node_modules\/(graphql|@apollo)|dist\/resolvers|server\/(graphql\.|query|intro|errors)/,
  ],
  ["HTTP and access", /fastify|node:(_http|net|internal\/stream)|dist\/(server|access)/],
];

function addSamples({ nodes, samples = [], timeDeltas = [], startTime }: Profiler.Profile): void {
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const parents = new Map(
    nodes.flatMap((node) => (node.children ?? []).map((child) => [child, node] as const)),
  );
  const partOf = (node?: Profiler.ProfileNode): string => {
    if (!node) return "Node's event loop";
    if (node.callFrame.functionName === "(garbage collector)") return "Collecting garbage";
    return (
      parts.find(([, files]) => files.test(node.callFrame.url))?.[0] ?? partOf(parents.get(node.id))
    );
  };
  let atUs = startTime;
  for (const [at, id] of samples.entries()) {
    atUs += timeDeltas[at];
    const node = byId.get(id);
    if (atUs < startUs || atUs > endUs || node?.callFrame.functionName === "(idle)") continue;
    totalsUs.set(partOf(node), (totalsUs.get(partOf(node)) ?? 0) + timeDeltas[at]);
  }
}

const nowUs = (): number => Number(process.hrtime.bigint() / 1000n);
const folder = mkdtempSync(join(tmpdir(), "espalier-profile-"));
const server = await startServer(["serve"], settingsOf(shop), [
  "--cpu-prof",
  `--cpu-prof-dir=${folder}`,
  main,
]);
const users = await idsIn(server, "users");
const query = "query ($userId: ID) { recommendations(userId: $userId) { nodes { id title } } }";
async function askInTurn(count: number): Promise<void> {
  for (let turn = 0; turn < count; turn++)
    await server.ask(query, { userId: users[turn % users.length] });
}

await askInTurn(warmingRequests);
const [startUs, usage] = [nowUs(), process.cpuUsage()];
await askInTurn(requests);
const [endUs, { user, system }] = [nowUs(), process.cpuUsage(usage)];
await server.stop();

const totalsUs = new Map([["The client", user + system]]);
for (const file of readdirSync(folder))
  addSamples(JSON.parse(readFileSync(join(folder, file), "utf8")));
rmSync(folder, { recursive: true });
const counted = [...totalsUs.values()].reduce((sum, us) => sum + us);
const rows = [...totalsUs].sort((a, b) => b[1] - a[1]);
rows.push(
  ["The rest: the database, and threads that wake", endUs - startUs - counted],
  ["All", endUs - startUs],
);
for (const [name, us] of rows) console.log(`${(us / requests / 1000).toFixed(2)} ms  ${name}`);
