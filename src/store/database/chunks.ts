// Long runs of bytes, such as a model's, as numbered rows of a table.

import pg from "pg";
import type { Database } from "./database.js";

// Small enough that storing one does not hold up the embedded database's other work.
const chunkBytes = 1024 * 1024;
const chunksPerRead = 16;
const ownerColumns = {
  ModelChunk: "modelId",
  CheckpointChunk: "checkpointId",
  CountsCheckpointChunk: "checkpointId",
};

/** The rows of one owner. */
export interface Chunks {
  table: keyof typeof ownerColumns;
  owner: string | number;
}

/**
 * Stores each run's arrays one after another. A run ends with a chunk that is not full, by which
 * `lengthsOfRuns` knows it. All goes straight to the driver, since Prisma would copy it through base64.
 */
export async function writeChunks(
  { pool }: Database,
  { table, owner }: Chunks,
  runs: Uint8Array[][],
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
  for (const arrays of runs) {
    for (const array of arrays) {
      for (let from = 0; from < array.length; ) {
        const part = array.subarray(from, from + chunkBytes - filled);
        chunk.set(part, filled);
        [from, filled] = [from + part.length, filled + part.length];
        if (filled === chunkBytes) await flush();
      }
    }
    await flush();
  }
}

/** In bytes. Empty if the owner is gone. */
export async function lengthsOfRuns(
  { pool }: Database,
  { table, owner }: Chunks,
): Promise<number[]> {
  const { rows } = await pool.query<{ length: number }>(
    `SELECT octet_length(bytes) AS length FROM "${table}" WHERE "${ownerColumns[table]}" = $1 ORDER BY position`,
    [owner],
  );
  const lengths = [0];
  for (const { length } of rows) {
    lengths[lengths.length - 1] += length;
    if (length < chunkBytes) lengths.push(0);
  }
  return lengths.filter((length) => length > 0);
}

/** Fills the arrays one after another. False if the bytes end too soon, as when their owner was deleted meanwhile. */
export async function readChunks(
  { pool }: Database,
  { table, owner }: Chunks,
  arrays: Uint8Array[],
): Promise<boolean> {
  let missing = arrays.reduce((sum, { length }) => sum + length, 0);
  let [place, filled] = [0, 0];
  const take = ({ chunk: row }: { chunk: Buffer }): void => {
    for (let rest = fieldIn(row); rest.length > 0 && place < arrays.length; ) {
      const count = rest.copy(arrays[place], filled);
      [rest, filled, missing] = [rest.subarray(count), filled + count, missing - count];
      if (filled === arrays[place].length) [place, filled] = [place + 1, 0];
    }
  };
  const client = await pool.connect();
  // The driver reads the rows of a SELECT as text, which takes three times as long. It passes on those of a COPY.
  const { connection } = client as unknown as pg.Client;
  connection.on("copyData", take);
  try {
    for (let first = 0; missing > 0; first += chunksPerRead) {
      const before = missing;
      await client.query(`COPY (
        SELECT bytes FROM "${table}" WHERE "${ownerColumns[table]}" = ${pg.escapeLiteral(String(owner))}
          AND position BETWEEN ${first} AND ${first + chunksPerRead - 1} ORDER BY position) TO STDOUT (FORMAT binary)`);
      if (missing === before) return false;
    }
    return true;
  } finally {
    connection.off("copyData", take);
    client.release();
  }
}

const signature = Buffer.from("PGCOPY\n\xff\r\n\0", "latin1");

/** A row has 2 bytes for its number of fields, and 4 for the field's length. The first follows a header of 19 bytes. */
function fieldIn(row: Buffer): Buffer {
  return row.subarray(row.subarray(0, signature.length).equals(signature) ? 19 + 6 : 6);
}
