// All that a server or a worker does with nobody asking.

import { randomUUID } from "node:crypto";
import { setMaxListeners } from "node:events";
import { hostname } from "node:os";
import { catalogLayout } from "../constraints/frozen.js";
import { warmUp } from "../lists/serve.js";
import { log } from "../log.js";
import { spareMemoryBytes } from "../models/memory.js";
import type { Shop } from "../shop/shop.js";
import { claimCheckpoint } from "../store/catalog/checkpoints.js";
import { trimChangeLog } from "../store/database/change-log.js";
import type { Database } from "../store/database/database.js";
import { writeProblemOf } from "../store/database/failures.js";
import { expireEvents } from "../store/events/expiry.js";
import { foldLeftovers } from "../store/events/stored-summaries.js";
import { deleteOldJobs } from "../store/jobs/jobs.js";
import { deleteOldPages } from "../store/ledger/expiry.js";
import { settle } from "../store/ledger/ledger.js";
import { deleteUnfinishedModels } from "../store/models/models.js";
import { readModelWishes, removeProcess, reportProcess } from "../store/models/processes.js";
import { runInChild } from "./child.js";
import { pause, repeat } from "./repeat.js";
import { work } from "./worker.js";

export interface DutyOptions {
  /** A server's. */
  shop?: Shop;
  runsJobs: boolean;
  /** Without it, events are kept for ever. */
  keepEventsDays?: number;
}

const [secondMs, hourMs] = [1_000, 3_600_000];

/** Gives the function that stops them. */
export async function startDuties(
  db: Database,
  { shop, runsJobs, keepEventsDays }: DutyOptions,
): Promise<() => Promise<void>> {
  const id = randomUUID();
  const warmed = new Set<string>();
  let takenVersion = 0;
  const report = (): Promise<void> =>
    reportProcess(db, {
      id,
      host: hostname(),
      serves: shop !== undefined,
      runsJobs,
      modelIds: shop?.models.loadedIds.filter((model) => warmed.has(model)) ?? [],
      catalogVersion: takenVersion,
    });

  /**
   * An idle server keeps up too, so that its next request has nothing to wait for. An import waits
   * for the report, so this goes on at short intervals for as long as new words keep coming.
   */
  async function followCatalog(server: Shop): Promise<void> {
    for (let untilMs = 0; !signal.aborted; await pause(20, signal)) {
      await server.read();
      const { version } = server.constraints;
      const isReworded = server.catalog.rewordedVersion > takenVersion;
      await server.takeIn(0);
      takenVersion = version;
      if (isReworded) {
        await report();
        untilMs = performance.now() + secondMs;
      }
      if (performance.now() > untilMs) return;
    }
  }

  async function followModels(server: Shop): Promise<void> {
    const { loadedIds } = server.models;
    const stored = await readModelWishes(db);
    for (const model of loadedIds)
      if (!stored.some(({ id }) => id === model)) server.models.unload(model);
    for (const model of warmed) if (!loadedIds.includes(model)) warmed.delete(model);
    // More than fit would only push one another out.
    for (const { id: model } of stored
      .filter(({ isWanted }) => isWanted)
      .slice(0, db.limits.loadedModels - 1 || 1)) {
      if (warmed.has(model)) continue;
      await warmUp(server, model);
      warmed.add(model);
      await report();
    }
  }

  let logged: string | undefined;
  async function watchHealth(): Promise<void> {
    await db.checkDisk().catch(() => {});
    const { problem } = db.health;
    if (problem === logged) return;
    if (problem) log.error(problem);
    else log.warn("The database works again.");
    logged = problem;
  }

  /** In a child process, which needs about as much memory again as this one has for its catalog. */
  async function renewCheckpoint(): Promise<void> {
    if (spareMemoryBytes() < process.memoryUsage.rss()) return;
    const claimed = await claimCheckpoint(db, catalogLayout());
    if (claimed !== undefined)
      await runInChild(db, "checkpoint", claimed, { signal, report: () => {} });
  }

  async function sweep(): Promise<void> {
    await deleteOldJobs(db);
    await deleteUnfinishedModels(db);
    while (!signal.aborted && (await deleteOldPages(db))) await pause(20, signal);
    await pace(foldLeftovers(db));
    if (keepEventsDays === undefined) return;
    await pace(settle(db));
    await pace(expireEvents(db, new Date(Date.now() - keepEventsDays * 24 * hourMs)));
  }

  async function pace(steps: AsyncIterable<void>): Promise<void> {
    if (signal.aborted) return;
    for await (const _ of steps) {
      await pause(20, signal);
      if (signal.aborted) break;
    }
  }

  // Lists can be served while the database refuses writes.
  await report().catch((error) => writeProblemOf(error) || Promise.reject(error));
  const stopping = new AbortController();
  const { signal } = stopping;
  setMaxListeners(0, signal);
  const running = Promise.all([
    repeat("The heartbeat", (secondMs * db.limits.silenceSeconds) / 6, signal, report),
    repeat("Watching the database", secondMs, signal, watchHealth),
    repeat("Trimming the change log", 5 * secondMs, signal, () => trimChangeLog(db)),
    repeat("Deleting what has expired", hourMs, signal, sweep),
    shop && repeat("Following the catalog", secondMs, signal, () => followCatalog(shop)),
    shop && repeat("Following the models", secondMs, signal, () => followModels(shop)),
    shop && repeat("Making a checkpoint", 60 * secondMs, signal, renewCheckpoint),
    shop && repeat("Saving the counts", 300 * secondMs, signal, () => shop.saveCounts()),
    shop && repeat("Logging requests", secondMs, signal, () => shop.requests.flush()),
    repeat("Crediting lists", 5 * secondMs, signal, () => pace(settle(db))),
    runsJobs && work(db, signal),
  ]);
  return async () => {
    stopping.abort();
    await running;
    await shop?.requests
      .flush()
      .catch((err) => log.warn({ err }, "The last requests were not logged"));
    // If the database is away, the row grows old, which says the same.
    await removeProcess(db, id).catch(() => {});
  };
}
