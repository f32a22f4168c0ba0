// The queue of jobs, which is the table "Job" itself. Workers poll it, and keep no lock or session
// between statements, so it also works behind a transaction pooler.
//
// When a job goes back into the queue, its `task` gains up to two keys that belong to the queue:
// `failures` counts the attempts that it has lost, and `queuedAt` is its new place in the order.

import { hash, randomUUID } from "node:crypto";
import type { Database, Transaction } from "../database/database.js";
import { Prisma } from "../generated/client.js";
import type { Job, JobProgress } from "./jobs.js";

export type JobOutcome = Pick<Job, "state"> &
  Partial<Pick<Job, "error" | "note" | "modelId">> & { evaluation?: object };

const mostFailures = 3;
const queuedAt = Prisma.sql`coalesce((task ->> 'queuedAt')::timestamptz, "createdAt")`;
const failures = Prisma.sql`coalesce((task ->> 'failures')::int, 0)`;

/** A worker that has lost its job, to a cancel or to another worker, can no longer write to it. */
function isRunningAttempt({ id, attempts }: Job): Prisma.Sql {
  return Prisma.sql`id = ${id} AND attempts = ${attempts} AND state = 'RUNNING'`;
}

/** A second call with the same task and `idempotencyKey` gives the first one's job. */
export async function addJob(
  tx: Transaction,
  kind: Job["kind"],
  task: object,
  idempotencyKey?: string | null,
): Promise<Job> {
  const id = idempotencyKey
    ? hash("sha256", JSON.stringify([kind, task, idempotencyKey])).slice(0, 32)
    : randomUUID();
  const [job] = await tx.$queryRaw<Job[]>`
    INSERT INTO "Job" (id, kind, task) VALUES (${id}, ${kind}, ${JSON.stringify(task)}::jsonb)
    ON CONFLICT (id) DO UPDATE SET id = excluded.id RETURNING *`;
  return job;
}

/** Starts the job that has waited longest, and returns it without the queue's keys in its task. */
export async function takeJob(db: Database): Promise<Job | undefined> {
  const [job] = await db.prisma.$queryRaw<Job[]>`
    UPDATE "Job" SET state = 'RUNNING', attempts = attempts + 1, progress = 0, stage = NULL,
      loss = NULL, "startedAt" = now(), "heartbeatAt" = now()
    WHERE id = (
      SELECT id FROM "Job" WHERE state = 'QUEUED' ORDER BY ${queuedAt}, id
      LIMIT 1 FOR UPDATE SKIP LOCKED)
    RETURNING *`;
  if (!job) return undefined;
  const { queuedAt: _, failures: __, ...task } = job.task as Prisma.JsonObject;
  return { ...job, task };
}

/** Records a heartbeat. False if the job has been canceled, or given to another worker. */
export async function beatJob(db: Database, job: Job, reached: JobProgress): Promise<boolean> {
  const { progress, stage, loss } = reached;
  const updated = await db.prisma.$executeRaw`
    UPDATE "Job" SET progress = ${progress}, stage = ${stage}, loss = ${loss}, "heartbeatAt" = now()
    WHERE ${isRunningAttempt(job)}`;
  return updated > 0;
}

export async function finishJob(db: Database, job: Job, outcome: JobOutcome): Promise<void> {
  const { state, error, note, modelId, evaluation } = outcome;
  await db.prisma.$executeRaw`
    UPDATE "Job" SET state = ${state}, error = ${error ?? null}, note = ${note ?? null},
      "modelId" = ${modelId ?? null}, evaluation = ${evaluation ? JSON.stringify(evaluation) : null}::jsonb,
      progress = CASE WHEN ${state === "SUCCEEDED"}::boolean THEN 1 ELSE progress END, "finishedAt" = now()
    WHERE ${isRunningAttempt(job)}`;
}

/** For a failure that was not the job's fault. The job keeps its place, but fails at the third one. */
export async function retryJob(db: Database, job: Job, cause: string): Promise<void> {
  const requeued = await db.prisma.$executeRaw`
    UPDATE "Job" SET state = 'QUEUED', note = ${`${cause} It runs again.`},
      task = task || jsonb_build_object('failures', ${failures} + 1)
    WHERE ${isRunningAttempt(job)} AND ${failures} + 1 < ${mostFailures}`;
  if (requeued > 0) return;
  const error = `${cause} The job was given up after ${job.attempts} attempts.`;
  await finishJob(db, job, { state: "FAILED", error });
}

/** For a worker that was told to stop. The job queues again as a new one would, with all its retries. */
export async function handBackJob(db: Database, job: Job): Promise<void> {
  await db.prisma.$executeRaw`
    UPDATE "Job" SET state = 'QUEUED', note = 'Its worker was stopped. It runs again.',
      task = task || jsonb_build_object('queuedAt', now(), 'failures', 0)
    WHERE ${isRunningAttempt(job)}`;
}

/** Does nothing to a job that has ended. A running job's worker finds out at its next heartbeat. */
export async function cancelJob(db: Database, id: string): Promise<void> {
  await db.prisma.$executeRaw`
    UPDATE "Job" SET state = 'CANCELED', "finishedAt" = now()
    WHERE id = ${id} AND state IN ('QUEUED', 'RUNNING')`;
}

/** Retries the jobs whose heartbeat has stopped, as when their worker was killed. */
export async function rescueAbandonedJobs(db: Database): Promise<void> {
  const abandoned = await db.prisma.$queryRaw<Job[]>`
    SELECT * FROM "Job" WHERE state = 'RUNNING'
      AND "heartbeatAt" < now() - make_interval(secs => ${db.limits.silenceSeconds})`;
  for (const job of abandoned) await retryJob(db, job, "Its worker stopped answering.");
}
