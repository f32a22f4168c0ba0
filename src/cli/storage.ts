// Which database a command works on.

import { existsSync } from "node:fs";
import { constants, setPriority } from "node:os";
import type { Command } from "commander";
import { InputError } from "../errors.js";
import { readLimits } from "../limits.js";
import {
  type Database,
  type DatabaseLocation,
  type OpeningOptions,
  openDatabase,
} from "../store/database/database.js";
import { withTemporaryFolder } from "./files.js";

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
  opening?: OpeningOptions,
): Promise<Result> {
  const db = await openDatabase(locate(options), readLimits(process.env), opening);
  // The server's requests come first. Threads that start from here on take this priority too.
  if (db.isGuest) setPriority(constants.priority.PRIORITY_BELOW_NORMAL);
  try {
    return await use(db);
  } catch (error) {
    // If the embedded database has stopped, its cause says more than the broken connection does.
    if ("folder" in db.location && db.health.outage) throw new InputError(db.health.outage);
    throw error;
  } finally {
    await db.close();
  }
}

/** For a command that only reads. A missing data folder is not made: an empty database stands in. */
export async function withDatabaseOrEmpty<Result>(
  options: StorageOptions,
  use: (db: Database) => Promise<Result>,
): Promise<Result> {
  if (missingFolder(options) === undefined) return withDatabase(options, use);
  return withTemporaryFolder("espalier-", (data) => withDatabase({ data }, use));
}

function missingFolder(options: StorageOptions): string | undefined {
  const location = locate(options);
  return "url" in location || existsSync(location.folder) ? undefined : location.folder;
}

/**
 * For a command that needs data, so that a mistyped folder is not made only to be found empty. It
 * refuses at once, and gives `withDatabase` for that database.
 */
export function requireDatabase(
  options: StorageOptions,
  lack: string,
  command = "import items FILE",
): <Result>(use: (db: Database) => Promise<Result>) => Promise<Result> {
  const folder = missingFolder(options);
  if (folder === undefined) return (use) => withDatabase(options, use);
  throw new InputError(
    `${lack}: the data folder ${folder} does not exist. Check --data, or run: espalier ${command}`,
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
