// Cuts a stream of rows into writes that each hold the database for only a moment.

import { setImmediate } from "node:timers/promises";

const targetMs = 100;
const mostRows = 5000;

/** One write at a time, in order, while the next batch is read. Its time sets the next one's size. */
export async function writeInBatches<Entry>(
  source: AsyncIterable<Entry[]>,
  write: (batch: Entry[]) => Promise<void>,
  /** On a busy machine, fewer rows than this would only add commits. */
  leastRows = 250,
): Promise<void> {
  const waiting: Entry[] = [];
  let size = leastRows;
  let writing = Promise.resolve();
  const timedWrite = async (batch: Entry[]): Promise<void> => {
    const startMs = performance.now();
    await write(batch);
    const growth = Math.min(2, Math.sqrt(targetMs / (performance.now() - startMs)));
    size = Math.max(leastRows, Math.min(mostRows, batch.length * growth));
  };
  try {
    for await (const entries of source) {
      for (const entry of entries) {
        if (waiting.push(entry) < size) continue;
        await writing;
        writing = timedWrite(waiting.splice(0));
        // A failure is thrown by the next await, and is not unhandled until then.
        writing.catch(() => {});
        // Lets the write reach the database before reading takes the thread.
        await setImmediate();
      }
    }
  } finally {
    await writing;
  }
  if (waiting.length > 0) await write(waiting);
}
