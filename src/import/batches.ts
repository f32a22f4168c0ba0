// Cuts a stream of rows into writes that each hold the database for only a moment.

import { setImmediate } from "node:timers/promises";
import type { Database } from "../catalog/database.js";
import type { Kind } from "./fields.js";

export interface Pace {
  targetMs: number;
  leastRows: number;
  mostRows: number;
}

/**
 * Shorter writes spend their time on commits. Longer ones hold up other writers, and in a server's
 * embedded database its requests. Every server has to take in a write of items before it answers.
 */
export function paceOf({ isGuest }: Database, kind: Kind): Pace {
  const mostRows = kind === "items" ? 2_000 : 10_000;
  return isGuest
    ? { targetMs: 50, leastRows: 20, mostRows }
    : { targetMs: 500, leastRows: 250, mostRows };
}

/** Does what needs no database, and gives the write itself. */
export type PrepareWrite<Entry> = (batch: Entry[]) => () => Promise<void>;

/** One write at a time, in order, while the next is prepared. Its time sets the next one's size. */
export async function writeInBatches<Entry>(
  source: AsyncIterable<Entry[]> | Entry[][],
  prepare: PrepareWrite<Entry>,
  { targetMs, leastRows, mostRows }: Pace,
): Promise<void> {
  const waiting: Entry[] = [];
  let size = leastRows;
  let writing = Promise.resolve();
  const timed = async (write: () => Promise<void>, rows: number): Promise<void> => {
    const startMs = performance.now();
    await write();
    const growth = Math.min(4, targetMs / (performance.now() - startMs));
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
