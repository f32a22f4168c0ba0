// Copies an embedded database while a server writes to it, as PostgreSQL's base backup does: first
// the data files, then the write-ahead log. Opening the copy replays the log, which makes it consistent.

import { closeSync, constants } from "node:fs";
import { copyFile, mkdir, readdir, readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { InputError } from "../../errors.js";
import { tryFolderLock } from "./folder-lock.js";

/** Calls `use` with a copy of the data folder, and deletes the copy afterwards. */
export async function withLiveCopy<Result>(
  folder: string,
  use: (copy: string) => Promise<Result>,
): Promise<Result> {
  let lock = tryFolderLock(folder, "copying");
  for (; lock === undefined; lock = tryFolderLock(folder, "copying")) await setTimeout(100);
  // The copy lies inside the data folder, which is private and on a disk meant for this much data.
  const copy = join(folder, "copy");
  const remove = (): Promise<void> => rm(copy, { recursive: true, force: true });
  try {
    await remove();
    await copyDatabase(join(folder, "postgres"), join(copy, "postgres"));
    return await use(copy);
  } finally {
    await remove();
    closeSync(lock);
  }
}

async function copyDatabase(from: string, to: string): Promise<void> {
  const readControl = (): Promise<Buffer> => readFile(join(from, "global", "pg_control"));
  const before = await readControl();
  await copyFolder(from, to, "pg_wal");
  await copyFolder(join(from, "pg_wal"), join(to, "pg_wal"));
  if (before.equals(await readControl())) return;
  throw new InputError("The server stopped or started while its data was copied. Try again.");
}

/** Copies in the order of the names, which for the write-ahead log's files is oldest first. */
async function copyFolder(from: string, to: string, except?: string): Promise<void> {
  await mkdir(to, { recursive: true, mode: 0o700 });
  const entries = await readdir(from, { withFileTypes: true });
  for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
    if (entry.name === except) continue;
    const [source, target] = [join(from, entry.name), join(to, entry.name)];
    await (entry.isDirectory()
      ? copyFolder(source, target)
      : copyFile(source, target, constants.COPYFILE_FICLONE)
    ).catch((error: NodeJS.ErrnoException) => {
      // A temporary file may be gone by now.
      if (error.code !== "ENOENT") throw error;
    });
  }
}
