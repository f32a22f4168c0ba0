// Opens the database, embedded or PostgreSQL. From here on the code is the same for both.

import { hash } from "node:crypto";
import { PrismaPg } from "@prisma/adapter-pg";
import pg from "pg";
import { InputError } from "../errors.js";
import { defaultLimits, type Limits } from "../limits.js";
import { type Prisma, PrismaClient } from "./generated/client.js";
import { startEmbedded } from "./storage/embedded.js";
import { migrate } from "./storage/migrate.js";

export type DatabaseLocation = { folder: string } | { url: string };
export type Transaction = Prisma.TransactionClient;

export interface Database {
  prisma: PrismaClient;
  pool: pg.Pool;
  limits: Limits;
  close(): Promise<void>;
}

// Prisma's defaults of 2 and 5 seconds would fail a write that only waits for its turn.
const transactionOptions = { maxWait: 60_000, timeout: 600_000 };

export async function openDatabase(
  location: DatabaseLocation,
  limits: Limits = defaultLimits,
): Promise<Database> {
  const embedded = "folder" in location ? await startEmbedded(location.folder) : undefined;
  const pool = new pg.Pool({
    ...("url" in location ? { connectionString: location.url } : embedded?.pool),
    // Prisma's adapter reads and writes times as if every session were in UTC.
    onConnect: (client: pg.ClientBase): Promise<unknown> => client.query("SET TIME ZONE 'UTC'"),
  });
  // Not on PostgreSQL, where a transaction pooler in between may not keep prepared statements.
  const adapter = new PrismaPg(pool, embedded && { statementNameGenerator: statementName });
  const prisma = new PrismaClient({ adapter, transactionOptions });
  const close = async (): Promise<void> => {
    await prisma.$disconnect();
    await pool.end();
    await embedded?.stop();
  };
  try {
    await migrateOn(pool);
  } catch (error) {
    await close();
    throw error;
  }
  return { prisma, pool, limits, close };
}

/**
 * In WebAssembly, planning a statement costs more than running it. One with many arguments stays
 * unnamed, since Prisma writes another for each length of a list.
 */
function statementName({ sql, args }: { sql: string; args: unknown[] }): string {
  return args.length > 12 ? "" : hash("sha1", sql);
}

async function migrateOn(pool: pg.Pool): Promise<void> {
  let client: pg.PoolClient;
  try {
    client = await pool.connect();
  } catch (error) {
    const { message, code } = error as NodeJS.ErrnoException;
    throw new InputError(
      `Cannot connect to PostgreSQL (${message || code}). Check DATABASE_URL, or unset it to use the embedded database.`,
    );
  }
  try {
    await migrate(async (text, parameters) => (await client.query(text, parameters)).rows);
  } finally {
    client.release();
  }
}
