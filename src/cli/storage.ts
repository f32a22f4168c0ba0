// Which database a command works on.

import { existsSync } from "node:fs";
import type { Command } from "commander";
import { type Database, type DatabaseLocation, openDatabase } from "../catalog/database.js";
import { InputError } from "../errors.js";
import { readLimits } from "../limits.js";

export interface StorageOptions {
  data?: string;
}

export function addStorageOptions(command: Command): Command {
  return command.option(
    "--data <dir>",
    "the embedded database's folder (default: ESPALIER_DATA, or .espalier)",
  );
}

export async function withDatabase<Result>(
  options: StorageOptions,
  use: (db: Database) => Promise<Result>,
): Promise<Result> {
  const db = await openDatabase(locate(options), readLimits(process.env));
  try {
    return await use(db);
  } finally {
    await db.close();
  }
}

/** For a command that needs data, so that a mistyped folder is not made only to be found empty. */
export function requireDatabase(
  options: StorageOptions,
  lack = "There are no events to learn from",
  command = "import events FILE",
): void {
  const location = locate(options);
  if ("url" in location || existsSync(location.folder)) return;
  throw new InputError(
    `${lack}: the data folder ${location.folder} does not exist. Check --data, or run: espalier ${command}`,
  );
}

function locate({ data }: StorageOptions): DatabaseLocation {
  const url = process.env.DATABASE_URL;
  const folder = data ?? process.env.ESPALIER_DATA;
  if (url && folder) {
    const setting = data ? "--data" : "ESPALIER_DATA";
    throw new InputError(
      `DATABASE_URL and ${setting} each name a database. Leave out one of them.`,
    );
  }
  return url ? { url } : { folder: folder || ".espalier" };
}
