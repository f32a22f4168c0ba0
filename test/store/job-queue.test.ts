import { beforeEach, expect, test } from "vitest";
import { openDatabase } from "../../src/store/database/database.js";
import { JobQueue } from "../../src/store/jobs/job-queue.js";
import { findJobs } from "../../src/store/jobs/jobs.js";
import { atEnd, temporaryDatabase } from "../support/database.js";
import { needPostgres, startPostgres } from "../support/postgres.js";

const db = await temporaryDatabase();
const queue = new JobQueue(db);
const stored = async ({ id }) => (await findJobs(db, [id]))[0];
const halfway = { progress: 0.5, stage: "Training", loss: null };

beforeEach(() => db.prisma.job.deleteMany());

test("a worker gets the task as it was added, and its outcome is kept", async () => {
  await queue.add("EVALUATION", { models: [] });
  const job = await queue.take();
  expect([job.task, job.attempts, await queue.take()]).toEqual([{ models: [] }, 1, undefined]);
  await queue.finish(job, { state: "SUCCEEDED", evaluation: { rows: [1] } });
  expect(await stored(job)).toMatchObject({ progress: 1, evaluation: { rows: [1] }, error: null });
});

test("a retried job keeps its place, and one that is handed back goes last", async () => {
  const [first, second] = [await queue.add("TRAINING", {}), await queue.add("TRAINING", {})];
  await queue.retry(await queue.take(), "It broke.");
  const again = await queue.take();
  await queue.handBack(again);
  const later = [await queue.take(), await queue.take()];
  expect([again, ...later].map(({ id }) => id)).toEqual([first.id, second.id, first.id]);
});

test("a job is given up at its third failure, and hand-backs are not failures", async () => {
  const job = await queue.add("TRAINING", {});
  for (let stops = 0; stops < 3; stops++) await queue.handBack(await queue.take());
  for (let failures = 0; failures < 2; failures++) {
    await queue.retry(await queue.take(), "It broke.");
    expect(await stored(job)).toMatchObject({ state: "QUEUED", note: "It broke. It runs again." });
  }
  await queue.retry(await queue.take(), "It broke.");
  expect(await stored(job)).toMatchObject({
    state: "FAILED",
    note: null,
    error: "It broke. The job was given up after 6 attempts.",
  });
});

test("a worker can no longer write to a job that was rescued or canceled", async () => {
  const job = await queue.add("TRAINING", {});
  const silent = await queue.take();
  await queue.rescueAbandoned();
  expect(await queue.beat(silent, halfway)).toBe(true);
  await db.pool.query(`UPDATE "Job" SET "heartbeatAt" = now() - interval '1 day'`);
  await queue.rescueAbandoned();
  const next = await queue.take();
  await queue.retry(silent, "It broke.");
  await queue.handBack(silent);
  expect(await queue.beat(silent, halfway)).toBe(false);
  expect(await stored(job)).toMatchObject({ state: "RUNNING", attempts: 2 });

  await queue.cancel(job.id);
  await queue.finish(next, { state: "SUCCEEDED" });
  expect([(await stored(job)).state, await queue.take()]).toEqual(["CANCELED", undefined]);
});

test("jobs that an earlier release left waiting or running go on, oldest first", async () => {
  const { id } = await queue.add("TRAINING", {});
  await db.pool.query(`
    INSERT INTO "Job" (id, kind, task, state, attempts, "createdAt", "heartbeatAt") VALUES
      ('waiting', 'TRAINING', '{}', 'QUEUED', 0, now() - interval '1 day', NULL),
      ('running', 'TRAINING', '{}', 'RUNNING', 1, now() - interval '2 days', now() - interval '1 day')`);
  await queue.rescueAbandoned();
  const taken = [await queue.take(), await queue.take(), await queue.take()];
  expect(taken.map((job) => job.id)).toEqual(["running", "waiting", id]);
});

test("on PostgreSQL, workers that look at the same moment each get another job", async (context) => {
  needPostgres(context);
  const url = startPostgres();
  const databases = await Promise.all(Array.from({ length: 6 }, () => openDatabase({ url })));
  atEnd(() => Promise.all(databases.map((one) => one.close())));
  const queues = databases.map((one) => new JobQueue(one));
  const idsOf = (jobs) => jobs.flatMap((job) => job?.id ?? []).sort();
  for (let round = 0; round < 10; round++) {
    const added = await Promise.all(queues.slice(2).map((one) => one.add("TRAINING", {})));
    expect(idsOf(await Promise.all(queues.map((one) => one.take())))).toEqual(idsOf(added));
  }
});
