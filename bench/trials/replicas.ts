// Trials of two servers on one PostgreSQL.

import { setTimeout } from "node:timers/promises";
import type { Shop } from "../../src/demo/shop.js";
import { type Server, startCommand, startServer } from "../server.js";
import {
  during,
  isUnavailable,
  recommend,
  recordEvents,
  type Settings,
  stock,
  upsertItems,
  upsertSet,
} from "./shop.js";

export interface Replicas {
  servers: Server[];
  shop: Shop;
  modelIds: string[];
}

/** They start at the same moment, on a database that may have no tables yet. */
export async function startReplicas(settings: Settings): Promise<Replicas> {
  const servers = await Promise.all([0, 1].map(() => startServer(["serve"], settings)));
  const shop = await stock(servers[0]);
  for (const seed of [1, 2])
    await startCommand(["train", "--set", "epochs=1", "--set", `seed=${seed}`], settings).finish();
  const { models } = await servers[1].ask<{ models: { nodes: { id: string }[] } }>(
    "{ models(first: 2) { nodes { id } } }",
  );
  return { servers, shop, modelIds: models.nodes.map(({ id }) => id) };
}

/** Each round makes one item the only one that a filter lets through, in one of three ways. */
async function isFresh({ servers, shop }: Replicas, round: number): Promise<boolean> {
  const [writer, reader] = [servers[round % 2], servers[(round + 1) % 2]];
  const id = round % 3 === 2 ? `new-${round}` : shop.items[round % shop.items.length].id;
  const stamp = `${process.pid}-${round}`;
  if (round % 3 === 0) await upsertSet(writer, "latest", { include: [id] });
  else await upsertItems(writer, [{ id, attributes: { stamp } }]);
  const where =
    round % 3 === 0
      ? { constraintSets: ["latest"] }
      : { rule: "stamp = $stamp", variables: { stamp } };
  const { ids } = await recommend(reader, {
    userId: shop.users[0].id,
    where,
    options: { includeSeen: true },
  });
  return ids.join() === id;
}

function otherWriters({ servers, shop }: Replicas): ((turn: number) => Promise<unknown>)[] {
  return servers.map((server) => async (turn) => {
    const { id } = shop.items[(7 * turn) % shop.items.length];
    await upsertItems(server, [{ id, attributes: { count: turn } }]);
    await recordEvents(server, [{ userId: `other-${turn % 1000}`, itemId: id }]);
    await setTimeout(10);
  });
}

/** Gives the number of stale answers. */
export function writeThenAsk(replicas: Replicas, rounds: number): Promise<number> {
  return during(otherWriters(replicas), async () => {
    let stale = 0;
    for (let round = 0; round < rounds; round++) if (!(await isFresh(replicas, round))) stale++;
    return stale;
  });
}

/** Any error but a retryable one ends it. */
export async function restartUnderLoad(
  replicas: Replicas,
  restart: () => Promise<unknown>,
): Promise<{ stale: number; retryable: number; answeredAfter: number }> {
  const report = { stale: 0, retryable: 0, answeredAfter: 0 };
  const tolerant =
    (load: (turn: number) => Promise<unknown>) =>
    (turn: number): Promise<unknown> =>
      load(turn).catch((error: Error) => {
        if (!isUnavailable(error)) throw error;
        report.retryable++;
        return setTimeout(20);
      });
  let isBack = false;
  const ask = async (round: number): Promise<void> => {
    if (!(await isFresh(replicas, round))) report.stale++;
    else if (isBack) report.answeredAfter++;
  };
  await during([ask, ...otherWriters(replicas)].map(tolerant), async () => {
    await setTimeout(500);
    await restart();
    isBack = true;
    for (let waited = 0; report.answeredAfter < 20 && waited < 300; waited++) await setTimeout(100);
  });
  return report;
}

/** Feeds are paged to their end, each page from the other server. Any failed request ends it. */
export async function swapUnderLoad(
  { servers, shop, modelIds }: Replicas,
  swaps: number,
): Promise<{ pages: number; repeats: number; withOldModel: number }> {
  const report = { pages: 0, repeats: 0, withOldModel: 0 };
  const pageThrough = async (turn: number): Promise<void> => {
    const shown = new Set<string>();
    const feed = {
      userId: shop.users[turn % shop.users.length].id,
      where: { rule: "price > 0" },
      first: 40,
    };
    let after: string | undefined;
    do {
      const page = await recommend(servers[report.pages++ % 2], { ...feed, after });
      report.repeats += page.ids.filter((id) => shown.has(id) || !shown.add(id)).length;
      after = page.cursor;
    } while (after);
  };
  await during([pageThrough, pageThrough], async () => {
    for (let swap = 0; swap < swaps; swap++) {
      const id = modelIds[(swap + 1) % 2];
      await servers[swap % 2].ask(
        "mutation ($id: ID!) { activateModel(id: $id) { userErrors { message } } }",
        { id },
      );
      const { modelId } = await recommend(servers[(swap + 1) % 2], { userId: shop.users[0].id });
      if (modelId !== id) report.withOldModel++;
    }
  });
  return report;
}
