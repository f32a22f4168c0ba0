// Gives a new data folder its empty database, from the archive that the build makes.

import { mkdir, open, readdir, rename, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { extract } from "tar";

export const blankDatabase = fileURLToPath(
  new URL("../../../dist/blank-database.tar.gz", import.meta.url),
);

/** Unpacks beside the folder, flushes and then renames, so that a crash leaves no half-made database. */
export async function unpackBlankDatabase(folder: string): Promise<void> {
  const draft = `${folder}.new`;
  await rm(draft, { recursive: true, force: true });
  await mkdir(draft, { mode: 0o700 });
  extract({ file: blankDatabase, cwd: draft, sync: true, strict: true });
  const paths = [".", ...(await readdir(draft, { recursive: true }))];
  while (paths.length > 0) {
    await Promise.all(paths.splice(0, 64).map((path) => flush(join(draft, path))));
  }
  await rename(draft, folder);
  await flush(dirname(folder));
}

async function flush(path: string): Promise<void> {
  const file = await open(path);
  await file.sync().finally(() => file.close());
}
