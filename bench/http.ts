// Recommendations over HTTP under load, with BEAM: the tail while stock changes, and overload.
// Usage: npm run bench:http -- DATA_FOLDER, a folder that has been imported into and trained.
// With DATABASE_URL in place of a folder, it uses that PostgreSQL. It writes to 500 of the items.

import { setTimeout } from "node:timers/promises";
import { printPairs, roundMs, saturate } from "./load.js";
import { overload } from "./overload.js";
import { startServer } from "./server.js";
import { median } from "./timing.js";

const storage = process.argv[2] ? ["--data", process.argv[2]] : [];
if (storage.length === 0 && !process.env.DATABASE_URL) throw new Error("Give a data folder.");

const [rounds, changesPerSecond] = [5, 100];
const server = await startServer(["serve", ...storage]);

type Ids = { nodes: { id: string }[] };
const { users, items } = await server.ask<Record<string, Ids>>(
  "{ users(first: 500) { nodes { id } } items(first: 500) { nodes { id } } }",
);
let turn = 0;
const next = ({ nodes }: Ids): string => nodes[turn++ % nodes.length].id;

const recommend =
  (where?: object) =>
  (signal?: AbortSignal): Promise<unknown> =>
    server.ask(
      `query ($userId: ID, $where: ItemFilter) {
      recommendations(userId: $userId, where: $where, options: { strategy: BEAM }) { nodes { id title } } }`,
      { userId: next(users), where },
      { signal },
    );

const changeStock = (): Promise<unknown> =>
  server.ask(
    "mutation ($items: [ItemInput!]!) { upsertItems(items: $items) { userErrors { message } } }",
    {
      items: [
        {
          id: next(items),
          attributes: { bench_sold_out: turn % 2 === 0, bench_counted: Date.now() },
        },
      ],
    },
  );

/** On a schedule, whether or not the earlier ones have been answered. */
async function keepChanging(): Promise<void> {
  const count = (roundMs / 1000) * changesPerSecond;
  await Promise.all(
    Array.from({ length: count }, (_, at) => setTimeout((at * roundMs) / count).then(changeStock)),
  );
}

try {
  await changeStock();
  const inStock = recommend({ rule: "NOT bench_sold_out" });
  const tail = (latencies: number[]): number => latencies[Math.floor(0.99 * latencies.length)];
  const tails: [number, number][] = [];
  for (let round = 0; round <= rounds; round++) {
    const calm = await saturate(inStock);
    const [busy] = await Promise.all([saturate(inStock), keepChanging()]);
    tails.push([tail(busy), tail(calm)]);
  }
  // The first round warms up.
  printPairs(
    `The 99th percentile during ${changesPerSecond} changes a second, against none`,
    "ms",
    tails.slice(1),
  );

  const calmMedians = async (): Promise<number[]> => {
    const medians: number[] = [];
    for (let round = 0; round < 3; round++) medians.push(median(await saturate(recommend())));
    return medians;
  };
  const before = await calmMedians();
  await overload(server.pid, recommend());
  const pairs = (await calmMedians()).map((after, at): [number, number] => [after, before[at]]);
  printPairs("The median after the overload, against before", "ms", pairs);
} finally {
  await server.stop();
}
