// Starts the embedded database on a data folder, or joins the server that has it.

import { once } from "node:events";
import { closeSync, mkdirSync, statfsSync } from "node:fs";
import { resolve } from "node:path";
import { MessageChannel, Worker } from "node:worker_threads";
import type { PoolConfig } from "pg";
import { InputError } from "../../errors.js";
import { diskFullMessage } from "./failures.js";
import { tryFolderLock } from "./folder-lock.js";
import { guestHost } from "./guests.js";
import { PortSocket } from "./port-socket.js";

/** A guest has only the first two. `Database` says what the others are for. */
interface Embedded {
  pool: PoolConfig;
  isGuest: boolean;
  lost?: AbortSignal;
  share?(): Promise<void>;
  stop?(): Promise<void>;
}

// The path goes through dist/, so that it also resolves when this file runs from src/.
const workerFile = new URL("../../../dist/store/database/embedded-worker.js", import.meta.url);
// PGlite runs one transaction at a time, so a second connection would only wait.
const pool = { user: "postgres", database: "postgres", ssl: false, max: 1, idleTimeoutMillis: 0 };
/** With less free space, a failure is put down to a full disk. A new write-ahead log file needs half. */
const leastFreeBytes = 32 * 1024 * 1024;

export async function openEmbedded(path: string, mayJoin: boolean): Promise<Embedded> {
  const folder = resolve(path);
  const lock = lockFolder(folder);
  if (lock !== undefined) return start(folder, lock);
  const host = mayJoin ? guestHost(folder) : undefined;
  if (host === undefined) {
    throw new InputError(
      `Another Espalier process is using the data folder ${folder}. Stop it first, or choose another folder with --data.`,
    );
  }
  return { pool: { ...pool, host, port: 5432 }, isGuest: true };
}

async function start(folder: string, lock: number): Promise<Embedded> {
  const worker = new Worker(workerFile, { workerData: folder });
  try {
    await once(worker, "message");
  } catch (error) {
    closeSync(lock);
    throw explain(
      folder,
      `The database in ${folder} does not open (${(error as Error).message}). Restore the folder from a backup, or choose another with --data.`,
    );
  }
  const loss = new AbortController();
  let cause = "a fault";
  worker.on("error", ({ message }) => {
    cause = message;
  });
  const exited = new Promise<void>((done) =>
    worker.once("exit", (status) => {
      const message = `The embedded database stopped after ${cause}. Start again: every acknowledged write is kept.`;
      if (status !== 0) loss.abort(explain(folder, message));
      done();
    }),
  );
  const stream = (): PortSocket => {
    const { port1, port2 } = new MessageChannel();
    if (loss.signal.aborted) port2.close();
    else worker.postMessage(port2, [port2]);
    return new PortSocket(port1);
  };
  let sharing: Promise<unknown> | undefined;
  return {
    pool: { ...pool, stream },
    isGuest: false,
    lost: loss.signal,
    async share(): Promise<void> {
      if (!sharing) worker.postMessage("share");
      sharing ??= once(worker, "message");
      await sharing;
    },
    async stop(): Promise<void> {
      worker.postMessage("stop");
      await exited;
      closeSync(lock);
    },
  };
}

function explain(folder: string, otherwise: string): InputError {
  const { bavail, bsize } = statfsSync(folder);
  return new InputError(bavail * bsize < leastFreeBytes ? diskFullMessage : otherwise);
}

function lockFolder(folder: string): number | undefined {
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    return tryFolderLock(folder, "lock");
  } catch (error) {
    throw new InputError(
      `${folder} cannot be the data folder (${(error as Error).message}). Choose a folder that you can write to with --data.`,
    );
  }
}
