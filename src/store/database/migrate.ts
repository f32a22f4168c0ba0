// Applies prisma/migrations without Prisma's command line, keeping its table.

import { createHash, randomUUID } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { InputError } from "../../errors.js";

/** The layout of the database that this release reads and writes. */
export const databaseFormat = 4;

const folder = new URL("../../../prisma/migrations/", import.meta.url);
const lockKey = 72707369;

/** One session. Text without parameters may hold several statements. */
export type Sql = (text: string, parameters?: unknown[]) => Promise<Record<string, unknown>[]>;

/** Call it in a transaction, so that a failed or killed upgrade leaves the database as it was. */
export async function migrate(sql: Sql): Promise<void> {
  // Each schema has a lock of its own, so that one shop's upgrade holds up no other.
  await sql(`SELECT pg_advisory_xact_lock(${lockKey}, hashtext(current_schema()))`);
  await refuseNewerFormat(sql);
  await applyPending(sql);
}

export function readMigration(name: string): string {
  return readFileSync(new URL(`${name}/migration.sql`, folder), "utf8");
}

async function refuseNewerFormat(sql: Sql): Promise<void> {
  const [{ store }] = await sql(`SELECT to_regclass('"Store"') AS store`);
  if (store === null) return;
  const [{ formatVersion }] = await sql(`SELECT "formatVersion" FROM "Store"`);
  if (Number(formatVersion) > databaseFormat) {
    throw new InputError(
      `The database has format ${formatVersion}, and this Espalier reads up to format ${databaseFormat}. Upgrade Espalier to open it.`,
    );
  }
}

async function applyPending(sql: Sql): Promise<void> {
  // Even IF NOT EXISTS counts as a write, and a database must still open when its disk is full.
  const [{ found }] = await sql("SELECT to_regclass('_prisma_migrations') AS found");
  if (found === null)
    await sql(`CREATE TABLE _prisma_migrations (
    id VARCHAR(36) PRIMARY KEY NOT NULL, checksum VARCHAR(64) NOT NULL, finished_at TIMESTAMPTZ,
    migration_name VARCHAR(255) NOT NULL, logs TEXT, rolled_back_at TIMESTAMPTZ,
    started_at TIMESTAMPTZ NOT NULL DEFAULT now(), applied_steps_count INTEGER NOT NULL DEFAULT 0)`);
  const rows = await sql("SELECT migration_name, checksum FROM _prisma_migrations");
  const applied = new Map(rows.map((row) => [row.migration_name, row.checksum]));
  const names = readdirSync(folder).filter((name) => /^\d/.test(name));
  for (const name of names.sort()) {
    const text = readMigration(name);
    const checksum = createHash("sha256").update(text).digest("hex");
    if (applied.get(name) === checksum) continue;
    if (applied.has(name)) {
      throw new InputError(
        `The migration ${name} differs from the one that this database ran. Restore the file from the release that it came with.`,
      );
    }
    await sql(text);
    await sql(
      `INSERT INTO _prisma_migrations (id, checksum, migration_name, finished_at, applied_steps_count)
       VALUES ($1, $2, $3, clock_timestamp(), 1)`,
      [randomUUID(), checksum, name],
    );
  }
}
