// Long runs of bytes, such as a model's, as numbered rows of a table.

import type { Database } from "./database.js";

// Small enough that storing one does not hold up the embedded database's other work.
const chunkBytes = 1024 * 1024;
const ownerColumns = { ModelChunk: "modelId", CheckpointChunk: "checkpointId" };

/** The rows of one owner. */
export interface Chunks {
  table: keyof typeof ownerColumns;
  owner: string | number;
}

/** Stores the arrays' bytes one after another. All goes straight to the driver, since Prisma would copy it through base64. */
export async function writeChunks(
  { pool }: Database,
  { table, owner }: Chunks,
  arrays: Uint8Array[],
): Promise<void> {
  const chunk = Buffer.alloc(chunkBytes);
  let [position, filled] = [0, 0];
  const flush = async (): Promise<void> => {
    await pool.query(
      `INSERT INTO "${table}" ("${ownerColumns[table]}", position, bytes) VALUES ($1, $2, $3)`,
      [owner, position++, chunk.subarray(0, filled)],
    );
    filled = 0;
  };
  for (const array of arrays) {
    for (let from = 0; from < array.length; ) {
      const part = array.subarray(from, from + chunkBytes - filled);
      chunk.set(part, filled);
      [from, filled] = [from + part.length, filled + part.length];
      if (filled === chunkBytes) await flush();
    }
  }
  if (filled > 0) await flush();
}

/** Gives the stored bytes from the start on, to one call of `fill` after another. */
export class ChunkReader {
  private position = 0;
  private rest: Uint8Array = new Uint8Array();
  private next: Promise<Buffer | undefined>;

  constructor(
    private readonly db: Database,
    private readonly chunks: Chunks,
  ) {
    this.next = this.readNext();
  }

  /** False if the bytes end too soon, as when their owner has been deleted meanwhile. */
  async fill(arrays: Uint8Array[]): Promise<boolean> {
    for (const array of arrays) {
      for (let filled = 0; filled < array.length; ) {
        if (this.rest.length === 0) {
          // The database works on the chunk after this one while this one is decoded.
          const coming = this.next;
          this.next = this.readNext();
          const chunk = await coming;
          if (!chunk) return false;
          this.rest = chunk;
        }
        const part = this.rest.subarray(0, array.length - filled);
        array.set(part, filled);
        filled += part.length;
        this.rest = this.rest.subarray(part.length);
      }
    }
    return true;
  }

  private readNext(): Promise<Buffer | undefined> {
    const { table, owner } = this.chunks;
    const reading = this.db.pool
      .query<{ bytes: Buffer }>(
        `SELECT bytes FROM "${table}" WHERE "${ownerColumns[table]}" = $1 AND position = $2`,
        [owner, this.position++],
      )
      .then(({ rows }) => rows[0]?.bytes);
    // The one after the last is never waited for.
    reading.catch(() => {});
    return reading;
  }
}
