// Jobs' way through pg-boss, which hands each to one worker and counts its retries. A job's row
// changes in the same transaction as its entry in the queue.

import { randomUUID } from "node:crypto";
import type pg from "pg";
import PgBoss from "pg-boss";
import { type Database, inTransaction } from "../database/database.js";
import type { Job } from "./jobs.js";

export type JobOutcome = Pick<Job, "state"> &
  Partial<Pick<Job, "error" | "note" | "modelId">> & { evaluation?: object };

const queue = "espalier";
export const mostAttempts = 3;
// Heartbeats find a dead worker, so the queue's own limit is just the highest that it takes.
const entry = { retryLimit: mostAttempts - 1, expireInHours: 23 };

function through(client: pg.ClientBase | pg.Pool): { db: PgBoss.Db } {
  return { db: { executeSql: (text, values) => client.query(text, values) } };
}

function oneAtATime(
  db: Database,
  work: (client: pg.ClientBase) => Promise<unknown>,
): Promise<void> {
  return inTransaction(db, async (client) => {
    await client.query(`SELECT pg_advisory_xact_lock(hashtext('${queue}'))`);
    await work(client);
  });
}

export class JobQueue {
  private constructor(
    private readonly db: Database,
    private readonly boss: PgBoss,
  ) {}

  /** It polls when it is asked to, and never listens, so a transaction pooler does no harm. */
  static async open(db: Database): Promise<JobQueue> {
    const boss = new PgBoss({ ...through(db.pool), supervise: false, schedule: false });
    // Left to pg-boss, two processes that start at the same moment can both try to make its schema,
    // and would deadlock on the queue's partition.
    await oneAtATime(db, async (client) => {
      const found = await client.query("SELECT FROM pg_namespace WHERE nspname = 'pgboss'");
      // These plans end with a COMMIT of their own, so nothing that needs the lock may follow them.
      if (found.rowCount === 0) await client.query(PgBoss.getConstructionPlans());
    });
    await boss.start();
    await oneAtATime(db, (client) =>
      client.query(`SELECT pgboss.create_queue('${queue}', '{"policy": "standard"}')`),
    );
    return new JobQueue(db, boss);
  }

  add(kind: Job["kind"], task: object): Promise<Job> {
    return inTransaction(this.db, (client) => this.addIn(client, kind, task));
  }

  async addIn(client: pg.ClientBase, kind: Job["kind"], task: object): Promise<Job> {
    const id = randomUUID();
    await this.boss.send(queue, {}, { id, ...entry, ...through(client) });
    const { rows } = await client.query<Job>(
      'INSERT INTO "Job" (id, kind, task) VALUES ($1, $2, $3) RETURNING *',
      [id, kind, JSON.stringify(task)],
    );
    return rows[0];
  }

  /** The oldest that waits, which is then running. */
  async take(): Promise<Job | undefined> {
    // Spares an idle worker a transaction of three statements each time that it looks.
    const waiting = await this.db.pool.query(`SELECT FROM "Job" WHERE state = 'QUEUED' LIMIT 1`);
    if (waiting.rowCount === 0) return undefined;
    return inTransaction(this.db, async (client) => {
      const [next] = await this.boss.fetch(queue, through(client));
      if (!next) return undefined;
      const { rows } = await client.query<Job>(
        `UPDATE "Job" SET state = 'RUNNING', attempts = attempts + 1, progress = 0, stage = NULL,
           loss = NULL, "startedAt" = now(), "heartbeatAt" = now()
         WHERE id = $1 AND state = 'QUEUED' RETURNING *`,
        [next.id],
      );
      if (rows.length === 0) await this.boss.deleteJob(queue, next.id, through(client));
      return rows.at(0);
    });
  }

  /** Does nothing if this attempt is no longer the job's running one. */
  finish(job: Job, outcome: JobOutcome): Promise<void> {
    return this.whileRunning(job, (client) => this.end(client, job.id, outcome));
  }

  /** After a failure that was not the job's own fault. It fails for good when its retries are spent. */
  retry(job: Job, cause: string): Promise<void> {
    return this.whileRunning(job, async (client) => {
      await this.boss.fail(queue, job.id, {}, through(client));
      const queued = await this.boss.getJobById(queue, job.id, {
        includeArchive: false,
        ...through(client),
      });
      if (queued?.state === "retry") return this.requeue(client, job.id, `${cause} It runs again.`);
      const error = `${cause} The job was given up after ${job.attempts} attempts.`;
      return this.end(client, job.id, { state: "FAILED", error });
    });
  }

  /** From a worker that was told to stop, which costs the job none of its retries. */
  handBack(job: Job): Promise<void> {
    return this.whileRunning(job, async (client) => {
      await this.boss.deleteJob(queue, job.id, through(client));
      await this.boss.send(queue, {}, { id: job.id, ...entry, ...through(client) });
      await this.requeue(client, job.id, "Its worker was stopped. It runs again.");
    });
  }

  /** Unless it has ended. Its worker learns of it at its next heartbeat. */
  async cancel(id: string): Promise<void> {
    const { rowCount } = await this.db.pool.query(
      `UPDATE "Job" SET state = 'CANCELED', "finishedAt" = now() WHERE id = $1 AND state IN ('QUEUED', 'RUNNING')`,
      [id],
    );
    // Apart from the update, since a worker that takes a job locks the two in the other order.
    if (rowCount) await this.boss.deleteJob(queue, id);
  }

  async rescueAbandoned(): Promise<void> {
    const { rows } = await this.db.pool.query<Job>(
      `SELECT * FROM "Job" WHERE state = 'RUNNING' AND "heartbeatAt" < now() - make_interval(secs => $1)`,
      [this.db.limits.silenceSeconds],
    );
    for (const job of rows) await this.retry(job, "Its worker stopped answering.");
  }

  close(): Promise<void> {
    return this.boss.stop({ graceful: false });
  }

  private whileRunning(job: Job, work: (client: pg.ClientBase) => Promise<void>): Promise<void> {
    return inTransaction(this.db, async (client) => {
      const { rowCount } = await client.query(
        `SELECT FROM "Job" WHERE id = $1 AND attempts = $2 AND state = 'RUNNING' FOR UPDATE`,
        [job.id, job.attempts],
      );
      if (rowCount) await work(client);
    });
  }

  private async requeue(client: pg.ClientBase, id: string, note: string): Promise<void> {
    await client.query(`UPDATE "Job" SET state = 'QUEUED', note = $2 WHERE id = $1`, [id, note]);
  }

  private async end(client: pg.ClientBase, id: string, outcome: JobOutcome): Promise<void> {
    const { state, error, note, modelId, evaluation } = outcome;
    await this.boss.deleteJob(queue, id, through(client));
    await client.query(
      `UPDATE "Job" SET state = $2, error = $3, note = $4, "modelId" = $5, evaluation = $6,
         progress = CASE WHEN $2 = 'SUCCEEDED' THEN 1 ELSE progress END, "finishedAt" = now()
       WHERE id = $1`,
      [id, state, error, note, modelId, evaluation && JSON.stringify(evaluation)],
    );
  }
}
