// Cuts a stream of rows into writes that each hold the database for only a moment.

const targetMs = 80;
const leastRows = 100;
const mostRows = 5000;

/** The time that the caller takes over one batch sets the size of the next. */
export async function* inBatches<Entry>(source: AsyncIterable<Entry[]>): AsyncGenerator<Entry[]> {
  const waiting: Entry[] = [];
  let size = leastRows;
  for await (const entries of source) {
    for (const entry of entries) {
      if (waiting.push(entry) < size) continue;
      const startMs = performance.now();
      yield waiting.splice(0);
      const growth = Math.min(2, Math.sqrt(targetMs / (performance.now() - startMs)));
      size = Math.max(leastRows, Math.min(mostRows, size * growth));
    }
  }
  if (waiting.length > 0) yield waiting;
}
