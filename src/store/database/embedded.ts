// Starts the embedded database on a data folder, or joins the server that has it.

import { closeSync, mkdirSync } from "node:fs";
import { resolve } from "node:path";
import pg from "pg";
import { InputError } from "../../errors.js";
import { refuseOtherVersion } from "./blank.js";
import type { Driver } from "./driver.js";
import { EmbeddedThread } from "./embedded-thread.js";
import { tryFolderLock } from "./folder-lock.js";
import { guestHost } from "./guests.js";
import { Health } from "./health.js";

export async function openEmbedded(path: string, mayJoin: boolean): Promise<Driver> {
  const folder = resolve(path);
  const lock = lockFolder(folder);
  if (lock !== undefined) return hold(folder, lock);
  const host = mayJoin ? guestHost(folder) : undefined;
  if (host === undefined) {
    throw new InputError(
      `Another Espalier process is using the data folder ${folder}. Stop it first, or choose another folder with --data.`,
    );
  }
  return { pool: poolOf({ host, port: 5432 }), isGuest: true, health: new Health() };
}

async function hold(folder: string, lock: number): Promise<Driver> {
  const thread = new EmbeddedThread(folder);
  try {
    refuseOtherVersion(folder);
    await thread.start();
  } catch (error) {
    closeSync(lock);
    throw error;
  }
  return {
    pool: poolOf({ stream: () => thread.connect() }),
    isGuest: false,
    health: thread.health,
    checkDisk: async () => thread.checkDisk(),
    share: () => thread.share(),
    stop: () => thread.stop().finally(() => closeSync(lock)),
  };
}

function poolOf(address: pg.PoolConfig): pg.Pool {
  return new pg.Pool({
    ...address,
    user: "postgres",
    database: "postgres",
    ssl: false,
    // PGlite runs one transaction at a time, so a second connection would only wait.
    max: 1,
    idleTimeoutMillis: 0,
    onConnect(client: pg.ClientBase): Promise<unknown> {
      // A broken connection also fails its statements. With no listener, this event would end the process.
      client.on("error", () => {});
      // Prisma's adapter reads and writes times as if every session were in UTC.
      return client.query("SET TIME ZONE 'UTC'");
    },
  }).on("error", () => {});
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
