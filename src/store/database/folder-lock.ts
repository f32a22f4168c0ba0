// Locks on a data folder. The kernel drops one with its process, so a kill never leaves it stuck.

import { closeSync, openSync } from "node:fs";
import { join } from "node:path";
import { tryLock } from "fs-native-extensions";

/** Gives the descriptor to close, or undefined if the lock is held. */
export function tryFolderLock(folder: string, name: "lock" | "copying"): number | undefined {
  const lock = openSync(join(folder, name), "a+");
  if (tryLock(lock)) return lock;
  closeSync(lock);
  return undefined;
}
