import { setTimeout } from "node:timers/promises";
import { beforeEach, expect, test } from "vitest";
import { openDatabase } from "../../src/store/database/database.js";
import {
  addJob,
  beatJob,
  cancelJob,
  finishJob,
  handBackJob,
  rescueAbandonedJobs,
  retryJob,
  takeJob,
} from "../../src/store/jobs/job-queue.js";
import { findJobs } from "../../src/store/jobs/jobs.js";
import { queueDueTraining, saveSchedule } from "../../src/store/models/training-schedule.js";
import { atEnd } from "../support/cleanups.js";
import { temporaryDatabase } from "../support/database.js";
import { needPostgres, startPostgres } from "../support/postgres.js";

const db = await temporaryDatabase();
const stored = async ({ id }) => (await findJobs(db, [id]))[0];
const halfway = { progress: 0.5, stage: "Training", loss: null };

beforeEach(() => db.prisma.job.deleteMany());

test("a worker gets the task as it was added, and its outcome is kept", async () => {
  await addJob(db.prisma, "EVALUATION", { models: [] });
  const job = await takeJob(db);
  expect([job.task, job.attempts, await takeJob(db)]).toEqual([{ models: [] }, 1, undefined]);
  await finishJob(db, job, { state: "SUCCEEDED", evaluation: { rows: [1] } });
  expect(await stored(job)).toMatchObject({ progress: 1, evaluation: { rows: [1] }, error: null });
});

test("a retried job keeps its place, and one that is handed back goes last", async () => {
  const first = await addJob(db.prisma, "TRAINING", {});
  // The order goes by the millisecond.
  await setTimeout(2);
  const second = await addJob(db.prisma, "TRAINING", {});
  await setTimeout(2);
  await retryJob(db, await takeJob(db), "It broke.");
  const again = await takeJob(db);
  await handBackJob(db, again);
  const later = [await takeJob(db), await takeJob(db)];
  expect([again, ...later].map(({ id }) => id)).toEqual([first.id, second.id, first.id]);
  expect(later[1].task).toEqual({});
});

test("a job is given up at its third failure, and hand-backs are not failures", async () => {
  const job = await addJob(db.prisma, "TRAINING", {});
  for (let stops = 0; stops < 3; stops++) await handBackJob(db, await takeJob(db));
  for (let failures = 0; failures < 2; failures++) {
    await retryJob(db, await takeJob(db), "It broke.");
    expect(await stored(job)).toMatchObject({ state: "QUEUED", note: "It broke. It runs again." });
  }
  await retryJob(db, await takeJob(db), "It broke.");
  expect(await stored(job)).toMatchObject({
    state: "FAILED",
    note: null,
    error: "It broke. The job was given up after 6 attempts.",
  });
});

test("a worker can no longer write to a job that was rescued or canceled", async () => {
  const job = await addJob(db.prisma, "TRAINING", {});
  const silent = await takeJob(db);
  await rescueAbandonedJobs(db);
  expect(await beatJob(db, silent, halfway)).toBe(true);
  await db.pool.query(`UPDATE "Job" SET "heartbeatAt" = now() - interval '1 day'`);
  await rescueAbandonedJobs(db);
  const next = await takeJob(db);
  await retryJob(db, silent, "It broke.");
  await handBackJob(db, silent);
  expect(await beatJob(db, silent, halfway)).toBe(false);
  expect(await stored(job)).toMatchObject({ state: "RUNNING", attempts: 2 });

  await cancelJob(db, job.id);
  await finishJob(db, next, { state: "SUCCEEDED" });
  expect([(await stored(job)).state, await takeJob(db)]).toEqual(["CANCELED", undefined]);
});

test("jobs that an earlier release left waiting or running go on, oldest first", async () => {
  const { id } = await addJob(db.prisma, "TRAINING", {});
  await db.pool.query(`
    INSERT INTO "Job" (id, kind, task, state, attempts, "createdAt", "heartbeatAt") VALUES
      ('waiting', 'TRAINING', '{}', 'QUEUED', 0, now() - interval '1 day', NULL),
      ('running', 'TRAINING', '{}', 'RUNNING', 1, now() - interval '2 days', now() - interval '1 day')`);
  await rescueAbandonedJobs(db);
  const taken = [await takeJob(db), await takeJob(db), await takeJob(db)];
  expect(taken.map((job) => job.id)).toEqual(["running", "waiting", id]);
});

let replicas = null;
/** Six processes' connections to one new PostgreSQL database, all opened at the same moment. */
async function openReplicas(context) {
  needPostgres(context);
  if (replicas) return replicas;
  const url = startPostgres();
  replicas = await Promise.all(Array.from({ length: 6 }, () => openDatabase({ url })));
  atEnd(() => Promise.all(replicas.map((one) => one.close())));
  return replicas;
}

test("on PostgreSQL, workers that look at the same moment each get another job", async (context) => {
  const databases = await openReplicas(context);
  const idsOf = (jobs) => jobs.flatMap((job) => job?.id ?? []).sort();
  for (let round = 0; round < 10; round++) {
    const added = await Promise.all(
      databases.slice(2).map((one) => addJob(one.prisma, "TRAINING", {})),
    );
    expect(idsOf(await Promise.all(databases.map(takeJob)))).toEqual(idsOf(added));
  }
});

test("on PostgreSQL, a due training is queued once, and not again until it has ended", async (context) => {
  const databases = await openReplicas(context);
  const [first] = databases;
  await first.prisma.job.deleteMany();
  await saveSchedule(first, {
    cron: "0 3 1 1 *",
    timeZone: "UTC",
    kind: "generative",
    settings: {},
  });
  const jobsAfterDueTime = async () => {
    await first.prisma.trainingSchedule.updateMany({ data: { nextRunAt: new Date(0) } });
    await Promise.all(databases.map(queueDueTraining));
    return first.prisma.job.count();
  };
  expect([await jobsAfterDueTime(), await jobsAfterDueTime()]).toEqual([1, 1]);
  await finishJob(first, await takeJob(first), { state: "SUCCEEDED" });
  expect(await jobsAfterDueTime()).toBe(2);
});
