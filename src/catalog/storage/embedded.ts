// Starts the embedded database on a data folder that no other process holds.

import { once } from "node:events";
import { closeSync, mkdirSync, openSync } from "node:fs";
import { join, resolve } from "node:path";
import { MessageChannel, Worker } from "node:worker_threads";
import { tryLock } from "fs-native-extensions";
import type { PoolConfig } from "pg";
import { InputError } from "../../errors.js";
import { PortSocket } from "./port-socket.js";

export interface Embedded {
  pool: PoolConfig;
  stop(): Promise<void>;
}

// Through dist/, so that it also resolves when this file runs from src/.
const workerFile = new URL("../../../dist/catalog/storage/embedded-worker.js", import.meta.url);

export async function startEmbedded(path: string): Promise<Embedded> {
  const folder = resolve(path);
  const lock = lockFolder(folder);
  const worker = new Worker(workerFile, { workerData: folder });
  try {
    await once(worker, "message");
  } catch (error) {
    closeSync(lock);
    throw new InputError(
      `The database in ${folder} does not open (${(error as Error).message}). Restore the folder from a backup, or choose another with --data.`,
    );
  }
  const stream = (): PortSocket => {
    const { port1, port2 } = new MessageChannel();
    worker.postMessage(port2, [port2]);
    return new PortSocket(port1);
  };
  return {
    // PGlite runs one transaction at a time, so a second connection would only wait.
    pool: {
      stream,
      user: "postgres",
      database: "postgres",
      ssl: false,
      max: 1,
      idleTimeoutMillis: 0,
    },
    async stop(): Promise<void> {
      worker.postMessage("stop");
      await once(worker, "exit");
      closeSync(lock);
    },
  };
}

/** The kernel drops this lock with its process, so a kill never leaves it stuck. */
function lockFolder(folder: string): number {
  let lock: number;
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    lock = openSync(join(folder, "lock"), "a+");
  } catch (error) {
    throw new InputError(
      `${folder} cannot be the data folder (${(error as Error).message}). Choose a folder that you can write to with --data.`,
    );
  }
  if (tryLock(lock)) return lock;
  closeSync(lock);
  throw new InputError(
    `Another Espalier process is using the data folder ${folder}. Stop it first, or choose another folder with --data.`,
  );
}
