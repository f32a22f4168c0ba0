// Locks on a data folder. The kernel releases a lock when its process dies, so none is left stuck.

import { closeSync, openSync } from "node:fs";
import { join } from "node:path";
import { tryLock } from "fs-native-extensions";

/** Returns the file descriptor, which is closed to release the lock, or undefined if another holds it. */
export function tryFolderLock(folder: string, name: "lock" | "copying"): number | undefined {
  const lock = openSync(join(folder, name), "a+");
  if (tryLock(lock)) return lock;
  closeSync(lock);
  return undefined;
}
