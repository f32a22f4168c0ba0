// Takes jobs from the queue, one at a time, and sees each to its end.

import { InputError } from "../errors.js";
import { log } from "../log.js";
import type { Database } from "../store/database/database.js";
import { outageOf } from "../store/database/failures.js";
import {
  beatJob,
  finishJob,
  handBackJob,
  type JobOutcome,
  rescueAbandonedJobs,
  retryJob,
  takeJob,
} from "../store/jobs/job-queue.js";
import type { Job } from "../store/jobs/jobs.js";
import { queueDueTraining } from "../store/models/training-schedule.js";
import type { EvaluationTask } from "../training/evaluation/evaluate.js";
import type { TrainingJobTask } from "../training/rollout.js";
import { type ChildOptions, runInChild } from "./child.js";
import { ProgressMeter } from "./progress.js";
import { repeat } from "./repeat.js";

const lookEveryMs = 1_000;

/** Runs until `stopping` is aborted. A job that is running then goes back into the queue. */
export async function work(db: Database, stopping: AbortSignal): Promise<void> {
  await Promise.all([
    repeat("Running jobs", lookEveryMs, stopping, async () => {
      const job = await takeJob(db);
      if (job) await run(db, job, stopping);
    }),
    repeat("Watching the queue", (1000 * db.limits.silenceSeconds) / 6, stopping, async () => {
      await rescueAbandonedJobs(db);
      await queueDueTraining(db);
    }),
  ]);
}

async function run(db: Database, job: Job, stopping: AbortSignal): Promise<void> {
  const { id: jobId, kind, attempts } = job;
  log.info({ jobId, kind, attempts }, "job started");
  const meter = new ProgressMeter(partsOf(job));
  const over = new AbortController();
  const signal = AbortSignal.any([stopping, over.signal]);
  const beating = repeat("A job's heartbeat", 500, signal, async () => {
    if (!(await beatJob(db, job, meter.current))) over.abort();
  });
  try {
    const outcome = await perform(db, job, { signal, report: (progress) => meter.take(progress) });
    await finishJob(db, job, { state: "SUCCEEDED", ...outcome });
    log.info({ jobId, modelId: outcome.modelId, note: outcome.note }, "job succeeded");
  } catch (error) {
    const outage = outageOf(error);
    if (signal.aborted) return await handBackJob(db, job);
    log.warn({ jobId, err: error }, "job failed");
    if (outage) return await retryJob(db, job, outage.message);
    const cause =
      error instanceof InputError
        ? error.message
        : "The job met a fault. The worker's log has the cause.";
    await finishJob(db, job, { state: "FAILED", error: cause });
  } finally {
    over.abort();
    await beating;
  }
}

/** Does the job in a child process, and returns what is to be stored with it. */
async function perform(
  db: Database,
  job: Job,
  options: ChildOptions,
): Promise<Partial<JobOutcome>> {
  const task: unknown = job.task;
  if (job.kind === "TRAINING") return runInChild(db, "train", task as TrainingJobTask, options);
  return { evaluation: await runInChild(db, "evaluate", task as EvaluationTask, options) };
}

function partsOf({ kind, task }: Job): number {
  if (kind === "TRAINING") return 1;
  const { models, seeds } = task as unknown as EvaluationTask;
  return models.length * (seeds?.length ?? 1) + 0.5;
}
