import { setTimeout } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import { adminKey, startCommand } from "../../bench/server.js";
import { runSql } from "../../bench/trials/cluster.js";
import { failOver } from "../../bench/trials/failovers.js";
import {
  restartUnderLoad,
  startReplicas,
  swapUnderLoad,
  writeThenAsk,
} from "../../bench/trials/replicas.js";
import { atEnd } from "../support/cleanups.js";
import { needPostgres, startCluster } from "../support/postgres.js";

let shared = null;
function open(context) {
  needPostgres(context);
  shared ??= (async () => {
    const cluster = startCluster();
    await runSql(cluster.url, "CREATE DATABASE shop");
    const settings = { DATABASE_URL: cluster.urlOf("shop"), ESPALIER_MAX_SILENCE_SECONDS: "6" };
    const replicas = await startReplicas(settings);
    atEnd(() => Promise.all(replicas.servers.map(({ stop }) => stop())));
    return { ...replicas, cluster, settings };
  })();
  return shared;
}

test("a request on one replica obeys the write just made on the other", async (context) => {
  expect(await writeThenAsk(await open(context), 90)).toBe(0);
});

test("models are swapped with no failed request, and a feed paged across replicas never repeats", async (context) => {
  const { pages, ...faults } = await swapUnderLoad(await open(context), 4);
  expect(faults).toEqual({ repeats: 0, withOldModel: 0 });
  expect(pages).toBeGreaterThan(2);
});

test("while PostgreSQL is away the errors are retryable and the servers not ready, and then they recover", async (context) => {
  const replicas = await open(context);
  const headers = { authorization: `Bearer ${adminKey}` };
  const statusOf = async (path) =>
    (await fetch(`${replicas.servers[0].origin}/${path}`, { headers })).status;
  const { stale, retryable, answeredAfter } = await restartUnderLoad(replicas, async () => {
    replicas.cluster.stop();
    await setTimeout(500);
    const statuses = [
      await statusOf("healthz"),
      await statusOf("readyz"),
      await statusOf("metrics"),
    ];
    replicas.cluster.start();
    expect(statuses).toEqual([200, 503, 200]);
  });
  expect([stale, retryable > 0, answeredAfter >= 20, await statusOf("readyz")]).toEqual([
    0,
    true,
    true,
    200,
  ]);
});

test("after a failover that loses writes, both replicas obey a block and need no restart", async (context) => {
  const replicas = await open(context);
  const { lostWrites, lists, withForbidden } = await failOver(replicas.cluster, replicas, 3);
  expect([lostWrites > 0, lists >= 6, withForbidden]).toEqual([true, true, 0]);
});

test("a job whose worker is killed, or told to stop, is finished by another", async (context) => {
  const { servers, settings } = await open(context);
  const { trainModel } = await servers[0].ask(
    "mutation { trainModel(input: { settings: { epochs: 30, patience: 30 } }) { job { id state } } }",
  );
  expect(trainModel.job.state).toBe("QUEUED");
  const jobComesTo = (fields) =>
    vi.waitFor(
      async () => {
        const { job } = await servers[1].ask(
          "query ($id: ID!) { job(id: $id) { state stage attempts note progress model { active } } }",
          trainModel.job,
        );
        expect(job).toMatchObject(fields);
      },
      { timeout: 100_000, interval: 100 },
    );
  const startWorker = () => {
    const worker = startCommand(["worker"], settings);
    atEnd(worker.kill);
    return worker;
  };

  const killed = startWorker();
  await jobComesTo({ state: "RUNNING", stage: "Training", attempts: 1 });
  await killed.kill();
  const stopped = startWorker();
  await jobComesTo({
    state: "RUNNING",
    attempts: 2,
    note: "Its worker stopped answering. It runs again.",
  });
  stopped.interrupt();
  await stopped.finish();
  await jobComesTo({ state: "QUEUED", note: "Its worker was stopped. It runs again." });
  startWorker();
  await jobComesTo({ state: "SUCCEEDED", attempts: 3, progress: 1, model: { active: true } });
}, 240_000);
