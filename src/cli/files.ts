// The files and folders that commands write.

import { mkdtemp, readdir, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { InputError } from "../errors.js";

export async function requireEmptyFolder(folder: string): Promise<void> {
  const isFree = await readdir(folder).then(
    (names) => names.length === 0,
    ({ code }: NodeJS.ErrnoException) => code === "ENOENT",
  );
  if (!isFree) throw new InputError(`${folder} is not an empty folder. Give a new or empty one.`);
}

export function cannotWrite(file: string, { code }: NodeJS.ErrnoException): never {
  throw new InputError(`Cannot write ${file} (${code}). Check the path and its permissions.`);
}

export async function withTemporaryFolder<Result>(
  prefix: string,
  use: (folder: string) => Promise<Result>,
): Promise<Result> {
  const folder = await mkdtemp(join(tmpdir(), prefix));
  return use(folder).finally(() => rm(folder, { recursive: true, force: true }));
}
