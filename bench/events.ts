// Times imports and writes of events against another build, and a list for a user with very many.
// Usage: npm run bench:events -- DATA_FOLDER OTHER_CHECKOUT. With DATABASE_URL, each shop is a new database on that server.

import { randomUUID } from "node:crypto";
import { join, resolve } from "node:path";
import { ScratchShops } from "./scratch-shops.js";
import { type Server, startCommand, startServer } from "./server.js";
import { interleave, median, printRatio } from "./timing.js";

const [data, other] = process.argv.slice(2);
if (!other)
  throw new Error("Give the folder that holds items.csv and events.csv, and a built checkout.");
const programs = { now: undefined, before: resolve(other, "dist/cli/main.js") };
const builds = ["now", "before"] as const;
const scratch = await ScratchShops.open();

function record(server: Server, events: object[]): Promise<unknown> {
  const mutation =
    "mutation ($events: [EventInput!]!) { recordEvents(events: $events) { userErrors { message } } }";
  return server.ask(mutation, { events });
}

async function timeImports(): Promise<Record<(typeof builds)[number], object>> {
  const shops = { now: {}, before: {} };
  const timesMs = { now: [] as number[], before: [] as number[] };
  for (let round = 0; round < 5; round++) {
    for (const build of round % 2 ? builds : builds.toReversed()) {
      shops[build] = (await scratch.add()).settings;
      const load = (kind: string): Promise<unknown> =>
        startCommand(
          ["import", kind, join(data, `${kind}.csv`)],
          shops[build],
          programs[build],
        ).finish();
      await load("items");
      const startMs = performance.now();
      await load("events");
      timesMs[build].push(performance.now() - startMs);
    }
  }
  printRatio("The rate of an import", timesMs.before, timesMs.now);
  return shops;
}

async function timeWrites(now: Server, before: Server, itemIds: string[]): Promise<void> {
  let count = 0;
  const view = (): object => ({
    id: randomUUID(),
    userId: `shopper-${(++count * 7919) % 2000}`,
    itemId: itemIds[count % itemIds.length],
  });
  const order = (server: Server): object[] => {
    const [userId, orderId] = [`shopper-${++count % 2000}`, randomUUID()];
    return itemIds.slice(0, 5).map((itemId, line) => ({
      ...{ id: `${orderId}-${line}`, userId, itemId, type: "purchase", value: 12 },
      ...(server === now && { orderId, quantity: 2 }),
    }));
  };
  const writes: [string, number, (server: Server) => Promise<unknown>][] = [
    ["a view", 200, (server) => record(server, [view()])],
    ["an order of 5 lines", 200, (server) => record(server, order(server))],
    [
      "16 views side by side",
      20,
      (server) => Promise.all(Array.from({ length: 16 }, () => record(server, [view()]))),
    ],
    [
      "1,000 views of 1,000 users",
      10,
      (server) => record(server, Array.from({ length: 1000 }, view)),
    ],
  ];
  for (const [name, turns, write] of writes) {
    const timesMs = await interleave(
      { now: () => () => write(now), before: () => () => write(before) },
      turns,
    );
    printRatio(`The rate of recording ${name}`, timesMs.before, timesMs.now);
  }
}

async function timeLists(server: Server, itemIds: string[]): Promise<void> {
  const types = ["view", "view", "view", "add_to_cart", "purchase", "impression", "wishlist"];
  const eventsOf = (userId: string, from: number, count: number): object[] =>
    Array.from({ length: count }, (_, at) => ({
      userId,
      itemId: itemIds[(from + at) % itemIds.length],
      type: types[(from + at) % types.length],
    }));
  await record(server, eventsOf("light", 0, 300));
  const writesMs = [];
  for (let from = 0; from < 100_000; from += 1_000) {
    const startMs = performance.now();
    await record(server, eventsOf("heavy", from, 1_000));
    writesMs.push(performance.now() - startMs);
  }
  console.log(`A write of 1,000 of one user's events takes ${median(writesMs).toFixed(0)} ms.`);
  const list = (userId: string) => () => (): Promise<unknown> =>
    server.ask(`{ recommendations(userId: "${userId}") { nodes { id title } } }`);
  // A summary takes in events once there are more than 100, so this is the most that a list reads.
  for (const more of [0, 100]) {
    if (more > 0) await record(server, eventsOf("heavy", 0, more));
    const { heavy, light } = await interleave({ heavy: list("heavy"), light: list("light") }, 200);
    printRatio(`A list after ${100_000 + more} events, against 300`, heavy, light);
  }
}

try {
  const shops = await timeImports();
  await startCommand(["train", "--set", "epochs=1"], shops.now).finish();
  const [now, before] = await Promise.all(
    builds.map((build) => startServer(["serve"], shops[build], programs[build])),
  );
  try {
    const { items } = await now.ask<{ items: { nodes: { id: string }[] } }>(
      "{ items(first: 300) { nodes { id } } }",
    );
    const itemIds = items.nodes.map(({ id }) => id);
    await timeWrites(now, before, itemIds);
    await timeLists(now, itemIds);
  } finally {
    await Promise.all([now.stop(), before.stop()]);
  }
} finally {
  await scratch.close();
}
