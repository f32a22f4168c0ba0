// What PostgreSQL's background processes would do, which PGlite lacks: checkpoints, and vacuums.

import { closeSync } from "node:fs";
import type { PGlite } from "@electric-sql/pglite";
import { tryFolderLock } from "./folder-lock.js";

/** A checkpoint holds up every statement, and takes longer the more there is to write. */
const logBytesPerCheckpoint = 48 * 1024 * 1024;

/** Does at most one thing, so that requests get their turn in between. */
export async function keepUp(pglite: PGlite, folder: string): Promise<void> {
  // This is autovacuum's threshold. A crash loses the count of live rows, so the table's size counts too.
  const { rows } = await pglite.query<{ logBytes: number; bloated: string | null }>(`
    SELECT (pg_current_wal_lsn() - redo_lsn)::float8 AS "logBytes", (
      SELECT oid::regclass::text FROM pg_class
      WHERE relkind = 'r' AND pg_stat_get_dead_tuples(oid) > 50 AND pg_stat_get_dead_tuples(oid)
        > 50 + 0.2 * greatest(pg_stat_get_live_tuples(oid), pg_relation_size(oid) / 1000)
      ORDER BY pg_stat_get_last_vacuum_time(oid) NULLS FIRST LIMIT 1) AS bloated
    FROM pg_control_checkpoint()`);
  const [{ logBytes, bloated }] = rows;
  // A live copy needs the log from the last checkpoint on, so no checkpoint runs during a copy.
  const lock = logBytes > logBytesPerCheckpoint ? tryFolderLock(folder, "copying") : undefined;
  if (lock !== undefined) await pglite.exec("CHECKPOINT").finally(() => closeSync(lock));
  else if (bloated) await pglite.exec(`VACUUM (TRUNCATE false) ${bloated}`);
}
