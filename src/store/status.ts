// The state of a shop at a glance.

import { readAdvice } from "./advice.js";
import type { Database } from "./database/database.js";
import { EventTypes, listOtherTypeNames } from "./events/types.js";
import { findActiveModel, type Model } from "./models/models.js";
import { liveProcesses, type Process } from "./models/processes.js";

export interface Counts {
  items: number;
  variants: number;
  users: number;
  events: number;
  constraintSets: number;
  blocks: number;
  models: number;
  queuedJobs: number;
  runningJobs: number;
}

export interface Status extends Counts {
  catalogVersion: string;
  activeModel: Model | null;
  processes: Process[];
  /** Types that stored events have, and that are neither built in nor defined. */
  unknownEventTypes: string[];
  /** What the user should do next, or null if nothing is missing. */
  nextStep: string | null;
}

const mostTypesNamed = 20;
/** Large tables are counted in parts, so that no statement holds an embedded database for long. */
const rowsPerCount = 100_000;

export async function readStatus(db: Database): Promise<Status> {
  const [small] = await db.prisma.$queryRaw<(Counts & { catalogVersion: string })[]>`
    SELECT "catalogVersion"::text,
      (SELECT count(*)::int FROM "Item" WHERE "parentNumber" IS NOT NULL) AS variants,
      (SELECT count(*)::int FROM "ConstraintSet") AS "constraintSets",
      (SELECT count(*)::int FROM "Block") AS blocks,
      (SELECT count(*)::int FROM "Model" WHERE complete) AS models,
      (SELECT count(*)::int FROM "Job" WHERE state = 'QUEUED') AS "queuedJobs",
      (SELECT count(*)::int FROM "Job" WHERE state = 'RUNNING') AS "runningJobs"
    FROM "Store"`;
  const status = {
    ...small,
    items: await countRows(db, "Item", "number", "-1", 'NOT deleted AND "parentNumber" IS NULL'),
    users: await countRows(db, "User", "id", ""),
    events: await countRows(db, "Event", "number", "0"),
    activeModel: await findActiveModel(db),
    processes: await liveProcesses(db),
    unknownEventTypes: await unknownEventTypes(db),
  };
  const [first] = await readAdvice(db);
  return { ...status, nextStep: first?.message ?? null };
}

async function unknownEventTypes(db: Database): Promise<string[]> {
  const types = await EventTypes.read(db.prisma);
  const names = await listOtherTypeNames(db);
  return names.filter((name) => !types.isKnown(name)).slice(0, mostTypesNamed);
}

async function countRows(
  db: Database,
  table: string,
  key: string,
  before: string,
  condition = "true",
): Promise<number> {
  for (let [total, after] = [0, before]; ; ) {
    const { rows } = await db.pool.query<{ count: number; last: string | null }>(
      `SELECT count(*)::int, max(${key})::text AS last FROM (
         SELECT ${key} FROM "${table}" WHERE ${key} > $1 AND ${condition} ORDER BY ${key} LIMIT ${rowsPerCount}) part`,
      [after],
    );
    total += rows[0].count;
    if (rows[0].count < rowsPerCount) return total;
    after = rows[0].last as string;
  }
}
