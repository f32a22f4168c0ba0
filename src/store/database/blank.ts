// Gives a new data folder its empty database, from the archive that the build makes.

import { existsSync, readFileSync } from "node:fs";
import { mkdir, open, readdir, rename, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { extract } from "tar";
import { InputError } from "../../errors.js";

/** The major version of the PostgreSQL inside PGlite, which reads the files of no other. */
export const embeddedVersion = "19";

export const blankDatabase = fileURLToPath(
  new URL("../../../dist/blank-database.tar.gz", import.meta.url),
);

/** Before PGlite touches the folder. */
export function refuseOtherVersion(dataFolder: string): void {
  const path = join(dataFolder, "postgres", "PG_VERSION");
  const version = existsSync(path) ? readFileSync(path, "utf8").trim() : embeddedVersion;
  if (version === embeddedVersion || !/^\d+$/.test(version)) return;
  throw new InputError(
    `The data folder ${dataFolder} has the files of PostgreSQL ${version}, and this Espalier embeds PostgreSQL ${embeddedVersion}. Nothing in it was changed. Open it with the Espalier that wrote it. To move the shop, run espalier export there, and espalier restore here with a new folder.`,
  );
}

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
