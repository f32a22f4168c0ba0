// Opens the database, embedded or PostgreSQL. From here on the code is the same for both.

import { hash } from "node:crypto";
import { EventEmitter } from "node:events";
import { resolve } from "node:path";
import { PrismaPg } from "@prisma/adapter-pg";
import { Mutex } from "async-mutex";
import type pg from "pg";
import { defaultLimits, type Limits } from "../../limits.js";
import type { ItemEdits, WaitingUpsert } from "../catalog/item-types.js";
import { type Prisma, PrismaClient } from "../generated/client.js";
import { openEmbedded } from "./embedded.js";
import type { Health } from "./health.js";
import { migrate } from "./migrate.js";
import { openPostgres } from "./postgres.js";

export type DatabaseLocation = { folder: string } | { url: string };
export type Transaction = Prisma.TransactionClient;

export interface Database {
  prisma: PrismaClient;
  /**
   * For the short reads that every list waits for. On PostgreSQL they have connections of their own,
   * which slow reports and waiting writes cannot use up, and fail rather than take long.
   */
  prompt: PrismaClient;
  /** The same past Prisma, whose own work takes longer than the database's. The statement is planned only once. */
  readPromptly<Row>(statement: Prisma.Sql): Promise<Row[]>;
  /**
   * For the reads that bring a server's copies up to date. Lists wait for these too, so they also have
   * connections of their own. They have no time limit, since there may be a whole import to take in.
   */
  following: PrismaClient;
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
  health: Health;
  /** Brings `health.writeProblem` up to date. A server calls it every second. */
  checkDisk(): Promise<void>;
  /** Lets other processes into the embedded database. */
  share(): Promise<void>;
  close(): Promise<void>;
}

// Prisma's defaults of 2 and 5 seconds would fail a write that only waits for its turn.
const transactionOptions = { maxWait: 60_000, timeout: 6 * 3_600_000 };

export interface OpeningOptions {
  /** Whether a data folder that a server holds may be reached through that server. */
  mayJoin?: boolean;
  /** How long PostgreSQL may be silent before statements fail. */
  patienceMs?: number;
  clock?: () => number;
}

export async function openDatabase(
  location: DatabaseLocation,
  limits: Limits = defaultLimits,
  { mayJoin = true, patienceMs = 60_000, clock = Date.now }: OpeningOptions = {},
): Promise<Database> {
  const driver = await ("folder" in location
    ? openEmbedded(location.folder, mayJoin)
    : openPostgres(location.url, patienceMs));
  const { pool, promptPool, followingPool, schema, isGuest, health } = driver;
  const isHolder = "folder" in location && !isGuest;
  // A server plans quickly, so there Prisma's many statements are not kept.
  const options = { schema, statementNameGenerator: isHolder ? statementName : undefined };
  const clientOf = (connections: pg.Pool): PrismaClient =>
    new PrismaClient({ adapter: new PrismaPg(connections, options), transactionOptions });
  const prisma = clientOf(pool);
  const prompt = promptPool ? clientOf(promptPool) : prisma;
  const following = followingPool ? clientOf(followingPool) : prisma;
  const close = async (): Promise<void> => {
    await Promise.all([prisma, prompt, following].map((client) => client.$disconnect()));
    await Promise.all([pool.end(), promptPool?.end(), followingPool?.end()]);
    await driver.stop?.();
  };
  try {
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
    prompt,
    async readPromptly<Row>({ text, values }: Prisma.Sql): Promise<Row[]> {
      const name = isHolder || driver.isDirect ? `prompt ${hash("sha1", text)}` : undefined;
      return (await (promptPool ?? pool).query({ text, values, name })).rows;
    },
    following,
    pool,
    limits,
    clock,
    location: "folder" in location ? { folder: resolve(location.folder) } : location,
    writeTurn: new Mutex(),
    waitingUpserts: [],
    commits: new EventEmitter<{ items: [ItemEdits] }>().setMaxListeners(0),
    isGuest,
    health,
    checkDisk: async () => driver.checkDisk?.(),
    share: async () => driver.share?.(),
    close,
  };
}

/** Thrown inside a transaction to roll it back. It carries what the write answers. */
export class Undone<Result> extends Error {
  constructor(readonly result: Result) {
    super();
  }
}

/** In a transaction that waits for files between its statements. */
export const mayIdle = "SET LOCAL idle_in_transaction_session_timeout = 0";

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
 * A whole transaction in one round trip to a PostgreSQL server, where Prisma would wait for each
 * statement's answer before it sends the next. Gives the rows of the last statement.
 */
export async function commitTogether<Row>(pool: pg.Pool, statements: Prisma.Sql[]): Promise<Row[]> {
  const client = await pool.connect();
  const steps = [
    client.query("BEGIN"),
    ...statements.map(({ text, values }) => client.query(text, values)),
    // After a failure, this rolls back.
    client.query("COMMIT"),
  ];
  await Promise.allSettled(steps);
  client.release();
  return (await Promise.all(steps))[statements.length].rows;
}

/**
 * In WebAssembly, planning a statement costs more than running it. One with many arguments stays
 * unnamed, since Prisma writes another for each length of a list.
 */
function statementName({ sql, args }: { sql: string; args: unknown[] }): string {
  return args.length > 12 ? "" : hash("sha1", sql);
}
