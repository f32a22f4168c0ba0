// Writes everything in the database, as it is at one moment, to a folder.

import { createHash } from "node:crypto";
import { createWriteStream } from "node:fs";
import { mkdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { createGzip } from "node:zlib";
import type pg from "pg";
import { type Database, inTransaction, mayIdle, openDatabase } from "../database/database.js";
import { withLiveCopy } from "../database/live-copy.js";
import {
  exportFormat,
  fileOf,
  type Manifest,
  manifestName,
  type OnRows,
  tables,
} from "./format.js";

/** About this much text is fetched at a time, whatever the size of a table's rows. */
const pageLength = 1_000_000;

/** `folder` is new or empty. After a failure it is empty again. */
export async function exportDatabase(
  db: Database,
  folder: string,
  onRows?: OnRows,
): Promise<Manifest> {
  if (!db.isGuest || !("folder" in db.location)) return write(db, folder, onRows);
  // A snapshot is one long transaction, for which the server's requests would have to wait.
  return withLiveCopy(db.location.folder, async (copied) => {
    const copy = await openDatabase({ folder: copied }, db.limits);
    return write(copy, folder, onRows).finally(() => copy.close());
  });
}

async function write(db: Database, folder: string, onRows?: OnRows): Promise<Manifest> {
  await mkdir(folder, { recursive: true, mode: 0o700 });
  const manifest: Manifest = {
    format: exportFormat,
    createdAt: new Date().toISOString(),
    tables: {},
  };
  const writeTables = async (client: pg.ClientBase): Promise<void> => {
    await client.query(mayIdle);
    const all = Object.entries(tables);
    for (const [done, [table, order]] of all.entries()) {
      const checksum = createHash("sha256");
      let rows = 0;
      const texts = async function* (): AsyncGenerator<string> {
        for await (const lines of linesOf(client, table, order)) {
          const text = `${lines.join("\n")}\n`;
          checksum.update(text);
          rows += lines.length;
          yield text;
        }
      };
      const file = createWriteStream(join(folder, fileOf(table)), { mode: 0o600, flush: true });
      await pipeline(texts, createGzip({ level: 3 }), file);
      manifest.tables[table] = { rows, sha256: checksum.digest("hex") };
      onRows?.({ stage: "Exporting tables", done: done + 1, total: all.length });
    }
  };
  try {
    await inTransaction(db.pool, writeTables, "ISOLATION LEVEL REPEATABLE READ READ ONLY");
    // The manifest is written last, so that a folder that has one is complete.
    await writeFile(join(folder, manifestName), `${JSON.stringify(manifest, null, 2)}\n`, {
      flush: true,
    });
    return manifest;
  } catch (error) {
    for (const name of [manifestName, ...Object.keys(tables).map(fileOf)])
      await rm(join(folder, name), { force: true });
    throw error;
  }
}

async function* linesOf(
  client: pg.ClientBase,
  table: string,
  order: string,
): AsyncGenerator<string[]> {
  await client.query(
    `DECLARE part NO SCROLL CURSOR FOR SELECT to_json(t)::text AS line FROM "${table}" t ORDER BY ${order}`,
  );
  for (let count = 1; ; ) {
    const { rows } = await client.query<{ line: string }>(`FETCH ${count} FROM part`);
    if (rows.length === 0) break;
    const lines = rows.map(({ line }) => line);
    const length = lines.reduce((sum, line) => sum + line.length, 0);
    count = Math.ceil(Math.min(4, pageLength / length) * count);
    yield lines;
  }
  await client.query("CLOSE part");
}
