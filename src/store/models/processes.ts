// The servers and workers on one database, which know of each other through this table alone.

import { setTimeout } from "node:timers/promises";
import { InputError } from "../../errors.js";
import type { Database } from "../database/database.js";
import type { Process } from "../generated/client.js";
import { activateModel, type Model } from "./models.js";

export type { Process };
export type ProcessState = Omit<Process, "seenAt" | "catalogVersion"> & { catalogVersion: number };

const mostLoadSeconds = 300;

export async function reportProcess(db: Database, state: ProcessState): Promise<void> {
  const { id, host, serves, runsJobs, modelIds, catalogVersion } = state;
  await db.prisma.$executeRaw`
    INSERT INTO "Process" (id, host, serves, "runsJobs", "modelIds", "catalogVersion", "seenAt")
    VALUES (${id}, ${host}, ${serves}, ${runsJobs}, ${modelIds}::text[], ${catalogVersion}, now())
    ON CONFLICT (id) DO UPDATE SET "modelIds" = excluded."modelIds",
      "catalogVersion" = excluded."catalogVersion", "seenAt" = now()`;
}

/** Also removes the processes that have not been seen for a day. */
export async function removeProcess(db: Database, id: string): Promise<void> {
  await db.prisma.$executeRaw`
    DELETE FROM "Process" WHERE id = ${id} OR "seenAt" < now() - interval '1 day'`;
}

export function liveProcesses(db: Database): Promise<Process[]> {
  return db.prisma.$queryRaw<Process[]>`
    SELECT * FROM "Process"
    WHERE "seenAt" > now() - make_interval(secs => ${db.limits.silenceSeconds}) ORDER BY host, id`;
}

/**
 * Returns a function that waits until every server has given model codes to the items written so far.
 * Requests wait for that too, so a writer that ran ahead would delay them. A stuck server is skipped.
 */
export function waiterForServers(db: Database): () => Promise<void> {
  const givenUp: string[] = [];
  return async () => {
    const { silenceSeconds } = db.limits;
    const [{ version }] = await db.prisma.$queryRaw<{ version: bigint | null }[]>`
      SELECT max("contentVersion") AS version FROM "Item"
      WHERE (SELECT "activeModelId" FROM "Store") IS NOT NULL`;
    for (const endMs = Date.now() + 1000 * silenceSeconds; version; await setTimeout(20)) {
      const late = (await liveProcesses(db)).filter(
        ({ id, serves, catalogVersion }) =>
          serves && catalogVersion < version && !givenUp.includes(id),
      );
      if (late.length === 0) return;
      if (Date.now() > endMs) givenUp.push(...late.map(({ id }) => id));
    }
  };
}

/** Every stored model, and whether servers should have it ready: it is about to be activated, or a placement names it. */
export function readModelWishes(db: Database): Promise<{ id: string; isWanted: boolean }[]> {
  return db.prisma.$queryRaw`
    SELECT id, coalesce("wantedUntil" > now(), false)
      OR EXISTS (SELECT FROM "Placement" WHERE m.id = ANY("modelIds")) AS "isWanted"
    FROM "Model" m WHERE complete ORDER BY "wantedUntil" DESC NULLS LAST, id`;
}

/** Activates a model once every server has it ready, so that no request waits for it to load. */
export async function rollOut(
  db: Database,
  model: Model,
  signal?: AbortSignal,
): Promise<{ catalogVersion: number }> {
  const wantFor = (seconds: number): Promise<number> => db.prisma.$executeRaw`
    UPDATE "Model" SET "wantedUntil" = now() + make_interval(secs => ${seconds}) WHERE id = ${model.id}`;
  if ((await wantFor(mostLoadSeconds)) === 0) return activateModel(db, model);
  for (const endMs = Date.now() + 1000 * mostLoadSeconds; ; await setTimeout(100)) {
    const late = (await liveProcesses(db)).find(
      ({ serves, modelIds }) => serves && !modelIds.includes(model.id),
    );
    if (signal?.aborted) await wantFor(0);
    signal?.throwIfAborted();
    if (!late) return activateModel(db, model);
    if (Date.now() < endMs) continue;
    throw new InputError(
      `The server on ${late.host} did not load the model "${model.id}" in ${mostLoadSeconds} seconds, so the active model is as it was. That server's log has the cause.`,
    );
  }
}
