// Brings the sums up to date before a report reads them.

import { setImmediate } from "node:timers/promises";
import type { Database } from "../../store/database/database.js";
import { writeProblemOf } from "../../store/database/failures.js";
import { settle } from "../../store/ledger/ledger.js";

/** False if the time ran out first, as after a large import, or if the database takes no writes. */
export async function bringUpToDate(
  db: Database,
  { logPages, mostMs = Infinity }: { logPages?(): Promise<void>; mostMs?: number } = {},
): Promise<boolean> {
  const untilMs = performance.now() + mostMs;
  try {
    await logPages?.();
    for await (const _ of settle(db)) {
      if (performance.now() > untilMs) return false;
      await setImmediate();
    }
    return true;
  } catch (error) {
    if (writeProblemOf(error)) return false;
    throw error;
  }
}
