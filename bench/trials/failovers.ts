// Swaps the database under two busy replicas for a copy that lacks the latest writes, blocks the item
// that leads their lists, and looks for it in every list afterwards.

import { setTimeout } from "node:timers/promises";
import { blockItems } from "../../src/store/catalog/blocks.js";
import { upsertItems as storeItems } from "../../src/store/catalog/items.js";
import { openDatabase } from "../../src/store/database/database.js";
import { Random } from "../../src/tensor/random.js";
import { type Cluster, runSql } from "./cluster.js";
import type { Replicas } from "./replicas.js";
import { during, recommend, recordEvents, retried, upsertItems } from "./shop.js";

export interface FailoverReport {
  lostWrites: number;
  /** Asked for after the block was acknowledged. */
  lists: number;
  withForbidden: number;
  slowestRecoveryMs: number;
}

const mostLost = 20;

/** The replicas' database is named shop. */
export async function failOver(
  cluster: Cluster,
  { servers, shop }: Replicas,
  times: number,
): Promise<FailoverReport> {
  const report = { lostWrites: 0, lists: 0, withForbidden: 0, slowestRecoveryMs: 0 };
  const [random, request] = [new Random(1), { userId: shop.users[0].id }];
  const administer = (...statements: string[]): Promise<unknown> =>
    runSql(cluster.url, ...statements);
  const shut = [
    "ALTER DATABASE shop ALLOW_CONNECTIONS false",
    "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = 'shop'",
  ];
  let forbidden: { id: string } | undefined;
  const ask = async (at: number): Promise<void> => {
    const atStart = forbidden;
    const { ids } = await retried(() => recommend(servers[at], request));
    if (!atStart || atStart !== forbidden) return;
    report.lists++;
    if (ids.includes(atStart.id)) report.withForbidden++;
  };
  const loads = [0, 1].map((at) => () => ask(at).then(() => setTimeout(20)));

  await during(loads, async () => {
    for (let time = 0; time < times; time++) {
      const [server, lost] = [servers[time % 2], random.below(mostLost + 1)];
      await administer(
        ...shut,
        "CREATE DATABASE standby TEMPLATE shop",
        "ALTER DATABASE shop ALLOW_CONNECTIONS true",
      );
      const [id] = (await retried(() => recommend(server, request))).ids;
      for (let write = 0; write < lost; write++) {
        const name = `lost-${time}-${write}`;
        await retried(() =>
          write % 3 === 2
            ? recordEvents(server, [{ id: name, userId: name, itemId: id }])
            : upsertItems(server, [{ id: name, title: name }]),
        );
      }
      report.lostWrites += lost;
      await Promise.all([ask(0), ask(1)]);

      // Half of the time another process gets there first, and uses all the lost versions again.
      const isOvertaken = time % 4 < 2;
      await administer(...shut);
      if (isOvertaken) await overtake(cluster.urlOf("standby"), id, lost, time);
      await administer("DROP DATABASE shop WITH (FORCE)", "ALTER DATABASE standby RENAME TO shop");
      const startMs = performance.now();
      const change = (call: string): Promise<unknown> =>
        retried(() =>
          server.ask(`mutation ($id: ID!) { ${call} { userErrors { message } } }`, { id }),
        );
      if (!isOvertaken) await change('blockItems(ids: [$id], reason: "Recall")');
      forbidden = { id };
      await Promise.all([ask(0), ask(1)]);
      report.slowestRecoveryMs = Math.max(report.slowestRecoveryMs, performance.now() - startMs);
      await setTimeout(100);
      forbidden = undefined;
      await change("unblockItems(ids: [$id])");
    }
  });
  return report;
}

async function overtake(url: string, id: string, versions: number, time: number): Promise<void> {
  const db = await openDatabase({ url });
  await blockItems(db, [id], "Recall");
  for (let write = 1; write < versions; write++)
    await storeItems(db, [{ id: "filler", attributes: { count: time * mostLost + write } }]);
  await db.close();
}
