// The queue of jobs, which is the table "Job" itself. Workers poll it, and keep no lock or session
// between statements, so it also works behind a transaction pooler.
//
// A job's `task` holds two keys of the queue's own: `queuedAt`, its place in the queue, and
// `failures`, the attempts that it has lost. A job from an earlier release has neither.

import { randomUUID } from "node:crypto";
import type { Database, Transaction } from "../database/database.js";
import { Prisma } from "../generated/client.js";
import type { Job, JobProgress } from "./jobs.js";

export type JobOutcome = Pick<Job, "state"> &
  Partial<Pick<Job, "error" | "note" | "modelId">> & { evaluation?: object };

const mostFailures = 3;
const atBackOfQueue = Prisma.sql`jsonb_build_object('queuedAt', now(), 'failures', 0)`;
const queuedAt = Prisma.sql`coalesce((task ->> 'queuedAt')::timestamptz, "createdAt")`;
const failures = Prisma.sql`coalesce((task ->> 'failures')::int, 0)`;

/** A worker that has lost its job, to a cancel or to another worker, can no longer write to it. */
function isRunningAttempt({ id, attempts }: Job): Prisma.Sql {
  return Prisma.sql`id = ${id} AND attempts = ${attempts} AND state = 'RUNNING'`;
}

export class JobQueue {
  constructor(private readonly db: Database) {}

  static async open(db: Database): Promise<JobQueue> {
    return new JobQueue(db);
  }

  async close(): Promise<void> {}

  async add(kind: Job["kind"], task: object, tx: Transaction = this.db.prisma): Promise<Job> {
    const [job] = await tx.$queryRaw<Job[]>`
      INSERT INTO "Job" (id, kind, task)
      VALUES (${randomUUID()}, ${kind}, ${JSON.stringify(task)}::jsonb || ${atBackOfQueue}) RETURNING *`;
    return job;
  }

  /** Starts the job that has waited longest, and gives it with its task as that was added. */
  async take(): Promise<Job | undefined> {
    const [job] = await this.db.prisma.$queryRaw<Job[]>`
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

  /** False if the job has been canceled, or given to another worker. */
  async beat(job: Job, { progress, stage, loss }: JobProgress): Promise<boolean> {
    const updated = await this.db.prisma.$executeRaw`
      UPDATE "Job" SET progress = ${progress}, stage = ${stage}, loss = ${loss}, "heartbeatAt" = now()
      WHERE ${isRunningAttempt(job)}`;
    return updated > 0;
  }

  async finish(job: Job, { state, error, note, modelId, evaluation }: JobOutcome): Promise<void> {
    await this.db.prisma.$executeRaw`
      UPDATE "Job" SET state = ${state}, error = ${error ?? null}, note = ${note ?? null},
        "modelId" = ${modelId ?? null}, evaluation = ${evaluation ? JSON.stringify(evaluation) : null}::jsonb,
        progress = CASE WHEN ${state === "SUCCEEDED"}::boolean THEN 1 ELSE progress END, "finishedAt" = now()
      WHERE ${isRunningAttempt(job)}`;
  }

  /** After a failure that was not the job's own fault. It keeps its place, until the third such failure. */
  async retry(job: Job, cause: string): Promise<void> {
    const requeued = await this.db.prisma.$executeRaw`
      UPDATE "Job" SET state = 'QUEUED', note = ${`${cause} It runs again.`},
        task = task || jsonb_build_object('failures', ${failures} + 1)
      WHERE ${isRunningAttempt(job)} AND ${failures} + 1 < ${mostFailures}`;
    if (requeued > 0) return;
    const error = `${cause} The job was given up after ${job.attempts} attempts.`;
    await this.finish(job, { state: "FAILED", error });
  }

  /** For a worker that was told to stop. The job queues again as a new one would, with all its retries. */
  async handBack(job: Job): Promise<void> {
    await this.db.prisma.$executeRaw`
      UPDATE "Job" SET state = 'QUEUED', note = 'Its worker was stopped. It runs again.',
        task = task || ${atBackOfQueue}
      WHERE ${isRunningAttempt(job)}`;
  }

  /** Does nothing to a job that has ended. Its worker learns of it at its next heartbeat. */
  async cancel(id: string): Promise<void> {
    await this.db.prisma.$executeRaw`
      UPDATE "Job" SET state = 'CANCELED', "finishedAt" = now()
      WHERE id = ${id} AND state IN ('QUEUED', 'RUNNING')`;
  }

  /** Retries the jobs whose heartbeat has stopped, as when their worker was killed. */
  async rescueAbandoned(): Promise<void> {
    const abandoned = await this.db.prisma.$queryRaw<Job[]>`
      SELECT * FROM "Job" WHERE state = 'RUNNING'
        AND "heartbeatAt" < now() - make_interval(secs => ${this.db.limits.silenceSeconds})`;
    for (const job of abandoned) await this.retry(job, "Its worker stopped answering.");
  }
}
