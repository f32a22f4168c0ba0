// Reads jobs, and deletes old ones. job-queue.ts takes them from one state to the next.

import type { Database } from "../database/database.js";
import type { Job as JobRow } from "../generated/client.js";
import { isStorable } from "../validation.js";

export type Job = Omit<JobRow, "kind" | "state"> & {
  kind: "TRAINING" | "EVALUATION";
  state: "QUEUED" | "RUNNING" | "SUCCEEDED" | "FAILED" | "CANCELED";
};
export type JobProgress = Pick<Job, "progress" | "stage" | "loss">;

export async function findJobs(db: Database, ids: readonly string[]): Promise<Job[]> {
  return (await db.prisma.job.findMany({ where: { id: { in: ids.filter(isStorable) } } })) as Job[];
}

/** Newest first. */
export async function listJobs(db: Database, take: number, before?: string): Promise<Job[]> {
  const jobs = await db.prisma.job.findMany({
    orderBy: [{ createdAt: "desc" }, { id: "desc" }],
    take,
    ...(before === undefined ? {} : { cursor: { id: before }, skip: 1 }),
  });
  return jobs as Job[];
}

export function countJobs(db: Database): Promise<number> {
  return db.prisma.job.count();
}

export function countJobsByState(
  db: Database,
): Promise<(Pick<Job, "kind" | "state"> & { count: number })[]> {
  return db.prisma
    .$queryRaw`SELECT kind::text, state::text, count(*)::int FROM "Job" GROUP BY kind, state`;
}

export async function deleteOldJobs(db: Database): Promise<void> {
  await db.prisma.$executeRaw`DELETE FROM "Job" WHERE "finishedAt" < now() - interval '90 days'`;
}
