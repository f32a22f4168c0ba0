// The schedule of automatic trainings. If no worker ran when one was due, it is made up for, once.

import { CronExpressionParser } from "cron-parser";
import type { Database } from "../database/database.js";
import type { Prisma, TrainingSchedule } from "../generated/client.js";
import type { Problem } from "../inputs.js";
import { addJob } from "../jobs/job-queue.js";
import { checkTimeZone, invalid } from "../validation.js";

export type { TrainingSchedule };

type Timing = Pick<TrainingSchedule, "cron" | "timeZone">;

export function findSchedule(db: Database): Promise<TrainingSchedule | null> {
  return db.prisma.trainingSchedule.findFirst();
}

export function checkTiming(timing: Timing): Problem | undefined {
  const { cron, timeZone } = timing;
  const problem = checkTimeZone(timeZone);
  if (problem) return problem;
  const fix = 'Give minute, hour, day, month and weekday, as in "0 3 * * *".';
  if (cron.trim().split(/\s+/).length !== 5)
    return invalid(["cron"], `It needs five parts. ${fix}`);
  try {
    nextRun(timing);
    return undefined;
  } catch (error) {
    return invalid(["cron"], `${(error as Error).message}. ${fix}`);
  }
}

export function saveSchedule(
  db: Database,
  { settings, ...rest }: Timing & { kind: string; settings: object },
): Promise<TrainingSchedule> {
  const data = { ...rest, settings: settings as Prisma.JsonObject, nextRunAt: nextRun(rest) };
  return db.prisma.trainingSchedule.upsert({
    where: { id: 1 },
    create: { id: 1, ...data },
    update: data,
  });
}

export async function deleteSchedule(db: Database): Promise<void> {
  await db.prisma.trainingSchedule.deleteMany();
}

/** The first worker to call this queues it. A run is skipped while the last scheduled one has not ended. */
export function queueDueTraining(db: Database): Promise<void> {
  return db.prisma.$transaction(async (tx) => {
    const [due] = await tx.$queryRaw<(TrainingSchedule & { now: Date; isBusy: boolean })[]>`
      SELECT *, now(), EXISTS (
        SELECT FROM "Job" WHERE state IN ('QUEUED', 'RUNNING') AND task ? 'isScheduled') AS "isBusy"
      FROM "TrainingSchedule" WHERE "nextRunAt" <= now() FOR UPDATE SKIP LOCKED`;
    if (!due) return;
    await tx.trainingSchedule.updateMany({ data: { nextRunAt: nextRun(due, due.now) } });
    const task = { kind: due.kind, settings: due.settings, activate: true, isScheduled: true };
    if (!due.isBusy) await addJob(tx, "TRAINING", task);
  });
}

function nextRun({ cron, timeZone }: Timing, currentDate = new Date()): Date {
  return CronExpressionParser.parse(cron, { tz: timeZone, currentDate }).next().toDate();
}
