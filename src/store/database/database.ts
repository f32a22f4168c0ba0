// Opens the database, embedded or PostgreSQL. From here on the code is the same for both.

import { hash } from "node:crypto";
import { EventEmitter } from "node:events";
import { resolve } from "node:path";
import { PrismaPg } from "@prisma/adapter-pg";
import { Mutex } from "async-mutex";
import pg from "pg";
import { InputError } from "../../errors.js";
import { defaultLimits, type Limits } from "../../limits.js";
import type { ItemEdits, WaitingUpsert } from "../catalog/item-types.js";
import { type Prisma, PrismaClient } from "../generated/client.js";
import { openEmbedded } from "./embedded.js";
import { migrate } from "./migrate.js";

export type DatabaseLocation = { folder: string } | { url: string };
export type Transaction = Prisma.TransactionClient;

export interface Database {
  prisma: PrismaClient;
  pool: pg.Pool;
  limits: Limits;
  /** In milliseconds since 1970. It is NOW in rules, and the time of items and events that give none. */
  clock(): number;
  location: DatabaseLocation;
  /** True if this process uses another's embedded database, where a long statement delays its requests. */
  isGuest: boolean;
  /**
   * This process's writes to the catalog take turns here. In the database they would only wait for
   * each other's lock, and hold the connections that reads need.
   */
  writeTurn: Mutex;
  /** The upserts of items that wait for that turn, oldest first. */
  waitingUpserts: WaitingUpsert[];
  /** Tells this process what its own commits changed, which spares its shop from reading that back. */
  commits: EventEmitter<{ items: [ItemEdits] }>;
  /** Aborted, with the cause, if the embedded database stops by itself. */
  lost: AbortSignal;
  /** Lets other processes into the embedded database. */
  share(): Promise<void>;
  close(): Promise<void>;
}

// Prisma's defaults of 2 and 5 seconds would fail a write that only waits for its turn.
const transactionOptions = { maxWait: 60_000, timeout: 6 * 3_600_000 };
// With these, a PostgreSQL server that has vanished causes errors, and not requests that never end.
const remote = {
  connectionTimeoutMillis: 30_000,
  keepAlive: true,
  keepAliveInitialDelayMillis: 10_000,
};

/** With `mayJoin`, a data folder that a server holds is reached through that server. */
export async function openDatabase(
  location: DatabaseLocation,
  limits: Limits = defaultLimits,
  { mayJoin = true, clock = Date.now } = {},
): Promise<Database> {
  const embedded = "folder" in location ? await openEmbedded(location.folder, mayJoin) : undefined;
  const isHolder = embedded?.isGuest === false;
  const pool = new pg.Pool({
    ...("url" in location ? { ...remote, connectionString: location.url } : embedded?.pool),
    onConnect(client: pg.ClientBase): Promise<unknown> {
      // A broken connection also fails its statements. With no listener, this event would end the process.
      client.on("error", () => {});
      // Prisma's adapter reads and writes times as if every session were in UTC.
      return client.query("SET TIME ZONE 'UTC'");
    },
  }).on("error", () => {});
  // Only the process that holds PGlite names its statements: a transaction pooler may not keep them.
  const adapter = new PrismaPg(pool, isHolder ? { statementNameGenerator: statementName } : {});
  const prisma = new PrismaClient({ adapter, transactionOptions });
  const close = async (): Promise<void> => {
    await prisma.$disconnect();
    await pool.end();
    await embedded?.stop?.();
  };
  try {
    await checkConnection(pool);
    await inTransaction(pool, (client) =>
      migrate(async (text, parameters) => (await client.query(text, parameters)).rows),
    );
    // This process holds the folder's lock, so every process that is listed there has ended.
    if (isHolder) await pool.query('DELETE FROM "Process"');
  } catch (error) {
    await close();
    throw error;
  }
  return {
    prisma,
    pool,
    limits,
    clock,
    location: "folder" in location ? { folder: resolve(location.folder) } : location,
    writeTurn: new Mutex(),
    waitingUpserts: [],
    commits: new EventEmitter<{ items: [ItemEdits] }>().setMaxListeners(0),
    isGuest: embedded?.isGuest ?? false,
    lost: embedded?.lost ?? new AbortController().signal,
    share: async () => embedded?.share?.(),
    close,
  };
}

/** Thrown inside a transaction to roll it back. It carries what the write answers. */
export class Undone<Result> extends Error {
  constructor(readonly result: Result) {
    super();
  }
}

/** A transaction on the driver itself, for what Prisma cannot do: cursors, and whole scripts of SQL. */
export async function inTransaction<Result>(
  pool: pg.Pool,
  work: (client: pg.ClientBase) => Promise<Result>,
  mode = "",
): Promise<Result> {
  const client = await pool.connect();
  try {
    await client.query(`BEGIN ${mode}`);
    const result = await work(client);
    await client.query("COMMIT");
    return result;
  } catch (error) {
    // If this fails too, the connection is gone, and the first error says why.
    await client.query("ROLLBACK").catch(() => {});
    throw error;
  } finally {
    client.release();
  }
}

/**
 * In WebAssembly, planning a statement costs more than running it. One with many arguments stays
 * unnamed, since Prisma writes another for each length of a list.
 */
function statementName({ sql, args }: { sql: string; args: unknown[] }): string {
  return args.length > 12 ? "" : hash("sha1", sql);
}

async function checkConnection(pool: pg.Pool): Promise<void> {
  const client = await pool.connect().catch(({ message, code }: NodeJS.ErrnoException) => {
    throw new InputError(
      `Cannot connect to PostgreSQL (${message || code}). Check DATABASE_URL, or unset it to use the embedded database.`,
    );
  });
  client.release();
}
