// PGlite on a folder, with commits that reach the disk.

import fs from "node:fs";
import { PGlite } from "@electric-sql/pglite";

interface Internals {
  Module: { NODEFS: { stream_ops: { fsync(stream: { nfd?: number }): number } } };
}

export async function openDurablePGlite(folder: string): Promise<PGlite> {
  const pglite = await PGlite.create(folder, {
    startParams: [
      ...PGlite.defaultStartParams.filter((parameter) => parameter !== "-F"),
      ...["-c", "fsync=on", "-c", "wal_sync_method=fsync"],
      // With no autovacuum the planner has no statistics, and would scan a table for its last rows.
      ...["-c", "enable_seqscan=off", "-c", "plan_cache_mode=force_generic_plan"],
    ],
  });
  // Emscripten's file system ignores fsync. This hook is an internal, so a test guards it.
  (pglite as unknown as Internals).Module.NODEFS.stream_ops.fsync = ({ nfd }): number => {
    if (nfd !== undefined) fs.fsyncSync(nfd);
    return 0;
  };
  return pglite;
}
