// Cuts a stream of rows into writes that each hold the database for only a moment.

import { setImmediate } from "node:timers/promises";
import type { Database } from "../store/database/database.js";
import { waiterForServers } from "../store/models/processes.js";
import type { Kind } from "./fields.js";

export interface Pace {
  targetMs: number;
  leastRows: number;
  mostRows: number;
  /** Waits until servers have taken in what was written. */
  settle?(): Promise<void>;
}

/** A request that comes while a server takes in a write waits about this long. */
const settleTargetMs = 250;

/**
 * Shorter writes spend their time on commits. Longer ones hold up other writers, and in a server's
 * embedded database its requests. Every server has to take in a write of items before it answers.
 */
export function paceOf(db: Database, kind: Kind): Pace {
  const targetMs = db.isGuest ? 50 : 500;
  return kind === "items"
    ? { targetMs, leastRows: 20, mostRows: 2_000, settle: waiterForServers(db) }
    : { targetMs, leastRows: db.isGuest ? 20 : 250, mostRows: 10_000 };
}

/** Does the part of a write that needs no database, and gives a function that does the rest. */
export type PrepareWrite<Entry> = (batch: Entry[]) => () => Promise<void>;

/** Writes one batch while it prepares the next. How long a write takes sets the next one's size. */
export async function writeInBatches<Entry>(
  source: AsyncIterable<Entry[]> | Entry[][],
  prepare: PrepareWrite<Entry>,
  { targetMs, leastRows, mostRows, settle }: Pace,
): Promise<void> {
  const waiting: Entry[] = [];
  let size = leastRows;
  let writing = Promise.resolve();
  const timed = async (write: () => Promise<void>, rows: number): Promise<void> => {
    const startMs = performance.now();
    await write();
    const writtenMs = performance.now();
    await settle?.();
    const growth = Math.min(
      4,
      targetMs / (writtenMs - startMs),
      settleTargetMs / (performance.now() - writtenMs),
    );
    size = Math.max(leastRows, Math.min(mostRows, rows * growth));
  };
  try {
    for await (const entries of source) {
      for (const entry of entries) {
        const rows = waiting.push(entry);
        if (rows < size) continue;
        const write = prepare(waiting.splice(0));
        await writing;
        writing = timed(write, rows);
        // A failure is thrown by the next await, and is not unhandled until then.
        writing.catch(() => {});
        // Lets the write reach the database before reading takes the thread.
        await setImmediate();
      }
    }
  } finally {
    await writing;
  }
  if (waiting.length > 0) await prepare(waiting)();
}
