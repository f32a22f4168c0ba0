// Loads an export into an empty database, in one transaction.

import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { createGunzip } from "node:zlib";
import pg from "pg";
import { InputError } from "../../errors.js";
import { parseJson } from "../../models/json-file.js";
import { type Database, inTransaction, mayIdle } from "../database/database.js";
import { outageOf } from "../database/failures.js";
import { databaseFormat, readMigration } from "../database/migrate.js";
import { liveProcesses } from "../models/processes.js";
import {
  exportFormat,
  fileOf,
  type Manifest,
  manifestName,
  manifestShape,
  type OnRows,
  tables,
} from "./format.js";

const batchLength = 1_000_000;
/** Every database has their one row from its start. */
const singleRows = ["Ledger", "Store"];

/** For the exports up to `format`: what makes room for their rows, and the migration that takes it away again. */
const upgrades = [
  {
    format: 1,
    tables: [],
    prepare: 'ALTER TABLE "Event" ALTER format SET DEFAULT 1',
    migration: "20261229165944_rows_of_format_1",
  },
  {
    format: 3,
    tables: ["Response"],
    prepare: `ALTER TABLE "Placement" ADD "armsSince" timestamptz;
      CREATE TABLE "Response" ("requestId" text, type text, count int, "createdAt" timestamptz)`,
    migration: "20270101061337_rows_of_format_3",
  },
];

function upgradesFor({ format }: Manifest): typeof upgrades {
  return upgrades.filter((upgrade) => format <= upgrade.format);
}

function tablesOf(manifest: Manifest): string[] {
  return [...Object.keys(tables), ...upgradesFor(manifest).flatMap((upgrade) => upgrade.tables)];
}

export async function readManifest(folder: string): Promise<Manifest> {
  const path = join(folder, manifestName);
  const bytes = await readFile(path).catch(({ code }: NodeJS.ErrnoException) => {
    throw new InputError(
      `Cannot read ${path} (${code}). Name a folder that espalier export has finished writing.`,
    );
  });
  const { format } = parseJson(bytes, path, manifestShape.pick({ format: true }));
  if (format > exportFormat) {
    throw new InputError(
      `The export has format ${format}, and this Espalier reads up to format ${exportFormat}. Upgrade Espalier to restore it.`,
    );
  }
  const manifest = parseJson(bytes, path, manifestShape);
  const unknown = Object.keys(manifest.tables).find((table) => !tablesOf(manifest).includes(table));
  if (unknown === undefined && manifest.tables.Store) return manifest;
  throw new InputError(
    unknown === undefined
      ? `${path} does not list the table Store. Export again.`
      : `The export has the table ${unknown}, which this Espalier does not know. Upgrade Espalier to restore it.`,
  );
}

export async function restoreDatabase(
  db: Database,
  folder: string,
  onRows?: OnRows,
): Promise<Manifest> {
  const manifest = await readManifest(folder);
  const running = await liveProcesses(db);
  await inTransaction(db.pool, async (client) => {
    await client.query(mayIdle);
    await client.query('LOCK TABLE "Store", "User" IN EXCLUSIVE MODE');
    await requireEmpty(client);
    if (running.length > 0) {
      throw new InputError(
        `Espalier is running on this database, on ${running[0].host}. Stop its servers and workers, restore, and start them again.`,
      );
    }
    for (const table of [
      ...singleRows.filter((name) => manifest.tables[name]),
      "Change",
      "EventChange",
    ])
      await client.query(`DELETE FROM "${table}"`);
    for (const { prepare } of upgradesFor(manifest)) await client.query(prepare);
    const progress = { stage: "Restoring", done: 0, total: 0 };
    for (const { rows } of Object.values(manifest.tables)) progress.total += rows;
    const advance = (rows: number): void => {
      progress.done += rows;
      onRows?.(progress);
    };
    for (const table of tablesOf(manifest)) {
      // A table that came with a later release stays empty.
      if (manifest.tables[table])
        await load(client, table, folder, manifest.tables[table].sha256, advance);
    }
    for (const { migration } of upgradesFor(manifest)) await client.query(readMigration(migration));
    await client.query(`UPDATE "Store" SET "formatVersion" = ${databaseFormat}`);
    for (const table of ["Event", "SetEntry", "Phase", "Unbooked"] as const) {
      await client.query(
        `SELECT setval(pg_get_serial_sequence('"${table}"', '${tables[table]}'), max(${tables[table]})) FROM "${table}"`,
      );
    }
  });
  return manifest;
}

async function requireEmpty(client: pg.ClientBase): Promise<void> {
  for (const table of Object.keys(tables).filter((name) => !singleRows.includes(name))) {
    if ((await client.query(`SELECT FROM "${table}" LIMIT 1`)).rowCount === 0) continue;
    throw new InputError(
      `The database has data already, in the table ${table}, and nothing was changed. Restore into a new data folder or an empty database.`,
    );
  }
}

async function load(
  client: pg.ClientBase,
  table: string,
  folder: string,
  sha256: string,
  advance: (rows: number) => void,
): Promise<void> {
  const path = join(folder, fileOf(table));
  const checksum = createHash("sha256");
  let rows = 0;
  const insert = async (text: string): Promise<void> => {
    checksum.update(text);
    const lines = text.split("\n").slice(0, -1);
    if (lines.length === 0) return;
    // Only the columns that the export has, so that one which came with a later release takes its default.
    const columns = Object.keys(JSON.parse(lines[0])).map(pg.escapeIdentifier).join();
    await client.query(
      `INSERT INTO "${table}" (${columns}) SELECT ${columns} FROM json_populate_recordset(NULL::"${table}", $1::json)`,
      [`[${lines.join()}]`],
    );
    rows += lines.length;
    advance(lines.length);
  };
  let cause: string | undefined;
  try {
    await pipeline(
      createReadStream(path),
      createGunzip().setEncoding("utf8"),
      async (pieces: AsyncIterable<string>) => {
        let text = "";
        for await (const piece of pieces) {
          const end = text.length >= batchLength ? piece.lastIndexOf("\n") + 1 : 0;
          if (end > 0) await insert(text + piece.slice(0, end));
          text = end > 0 ? piece.slice(end) : text + piece;
        }
        await insert(text);
      },
    );
    if (checksum.digest("hex") !== sha256) cause = `its checksum is not the one in ${manifestName}`;
  } catch (error) {
    if (outageOf(error)) throw error;
    cause = `after line ${rows}: ${(error as Error).message}`;
  }
  if (cause)
    throw new InputError(
      `${path} cannot be restored (${cause}), so nothing was. Copy the export again.`,
    );
}
