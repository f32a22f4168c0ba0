// Connects to a PostgreSQL server, checks that it can hold a shop, and sets aside its defaults.

import pg from "pg";
import { InputError } from "../../errors.js";
import { backendIdOf, Connection, type ConnectionOptions } from "./connection.js";
import { readConnectionString } from "./connection-string.js";
import type { Driver } from "./driver.js";
import { writeProblemOf } from "./failures.js";
import { Health } from "./health.js";
import { Watchdog } from "./watchdog.js";

interface Server {
  backendId: number;
  version: number;
  encoding: string;
  isStandby: boolean;
  synchronousCommit: string;
  /** The first on the search path that exists. */
  usualSchema: string | null;
}

const oldestVersion = 15;

export async function openPostgres(url: string, usualPatienceMs: number): Promise<Driver> {
  const given = readConnectionString(url);
  const patienceMs = given.patienceMs ?? usualPatienceMs;
  // A server that scales to zero takes a while to wake, and no request is waiting yet.
  const [client, config] = await connectOnce(given.attempts, given.connectTimeoutMs ?? 30_000);
  let server: Server;
  let schema: string;
  try {
    server = await describe(client);
    refuseUnfit(server);
    schema = await chooseSchema(client, given.schema, server.usualSchema);
  } finally {
    await client.end();
  }

  const isDirect = server.backendId === backendIdOf(client);
  const health = new Health();
  const watchdog = new Watchdog(config, health, patienceMs);
  const poolOf = (statementMs: number, options: pg.PoolConfig): pg.Pool => {
    const all: ConnectionOptions = {
      ...config,
      ...options,
      Client: Connection,
      settings: [...settingsFor(server, schema), `statement_timeout = ${statementMs}`],
      isDirect,
      mayTakeLong: statementMs === 0,
      watchdog,
      health,
    };
    return new pg.Pool(all).on("error", () => {});
  };
  const pool = poolOf(0, {
    max: given.connectionLimit ?? 10,
    connectionTimeoutMillis: given.poolTimeoutMs ?? 60_000,
  });
  return {
    pool,
    // The connections of these two are kept, since a server with a full disk may admit no new ones.
    promptPool: poolOf(0.75 * patienceMs, { max: 3, min: 3, connectionTimeoutMillis: patienceMs }),
    followingPool: poolOf(0, { max: 2, min: 2, connectionTimeoutMillis: 60_000 }),
    schema,
    isDirect,
    isGuest: false,
    health,
    checkDisk: () => checkDisk(pool, health),
    stop: async () => watchdog.stop(),
  };
}

async function connectOnce(
  attempts: pg.ClientConfig[],
  timeoutMs: number,
): Promise<[pg.Client, pg.ClientConfig]> {
  const causes = new Set<string | undefined>();
  for (const config of attempts) {
    const limits = { connectionTimeoutMillis: timeoutMs, query_timeout: timeoutMs };
    const client = new pg.Client({ ...config, ...limits }).on("error", () => {});
    try {
      await client.connect();
      return [client, config];
    } catch (error) {
      const { message, code } = error as NodeJS.ErrnoException;
      causes.add(message || code);
      client.connection.stream.destroy();
      if (message === "timeout expired") break;
    }
  }
  if (causes.size > 1) causes.delete("The server does not support SSL connections");
  throw new InputError(
    `Cannot connect to PostgreSQL (${[...causes].join("; ")}). Check DATABASE_URL, or unset it to use the embedded database.`,
  );
}

async function describe(client: pg.Client): Promise<Server> {
  const { rows } = await client.query<Server>(`
    SELECT pg_backend_pid() AS "backendId", pg_is_in_recovery() AS "isStandby",
      current_setting('server_version_num')::int / 10000 AS version,
      current_setting('server_encoding') AS encoding,
      current_setting('synchronous_commit') AS "synchronousCommit",
      current_schema() AS "usualSchema"`);
  return rows[0];
}

function refuseUnfit({ version, encoding, isStandby }: Server): void {
  if (version < oldestVersion)
    throw new InputError(
      `This is PostgreSQL ${version}. Espalier needs ${oldestVersion} or later.`,
    );
  if (isStandby)
    throw new InputError("DATABASE_URL leads to a standby, which cannot write. Name the primary.");
  if (encoding === "UTF8") return;
  throw new InputError(
    `The database has the encoding ${encoding}, which cannot hold every title and ID. Make one with CREATE DATABASE name ENCODING 'UTF8' TEMPLATE template0. To move a shop there, use pg_dump.`,
  );
}

async function chooseSchema(
  client: pg.Client,
  named: string | undefined,
  usual: string | null,
): Promise<string> {
  const schema = named ?? usual;
  if (schema === null) {
    throw new InputError(
      "No schema on this role's search path exists. Name one in DATABASE_URL, with ?schema=NAME.",
    );
  }
  const own = await lookAt(client, schema);
  if (own?.hasShop) return schema;
  // Release 0.1 ignored the parameter. An empty shop must not take the place of what it stored.
  if (
    usual !== null &&
    (await lookAt(client, usual))?.hasShop &&
    (await isFormat1(client, usual))
  ) {
    throw new InputError(
      `DATABASE_URL names the schema "${schema}", which is empty, while "${usual}" holds a shop of release 0.1. That release ignored ?schema=. To open that shop, leave the parameter out. Once it is upgraded, other schemas can be used beside it.`,
    );
  }
  const name = pg.escapeIdentifier(schema);
  const refusal = new InputError(
    `This role may not create tables in the schema ${name}. Have an administrator run: ${own ? `ALTER SCHEMA ${name} OWNER TO` : `CREATE SCHEMA ${name} AUTHORIZATION`} ${pg.escapeIdentifier(client.user ?? "")}`,
  );
  if (own && !own.mayCreate) throw refusal;
  if (own) return schema;
  await client.query(`CREATE SCHEMA IF NOT EXISTS ${name}`).catch((error: pg.DatabaseError) => {
    // A duplicate means that another replica has just made it.
    if (error.code !== "23505") throw error.code === "42501" ? refusal : error;
  });
  return schema;
}

async function lookAt(
  client: pg.Client,
  schema: string,
): Promise<{ hasShop: boolean; mayCreate: boolean } | undefined> {
  const { rows } = await client.query(
    `SELECT has_schema_privilege(oid, 'CREATE') AS "mayCreate", EXISTS (
       SELECT FROM pg_class WHERE relnamespace = pg_namespace.oid AND relname = 'Store'
         AND has_table_privilege(oid, 'SELECT')) AS "hasShop"
     FROM pg_namespace WHERE nspname = $1`,
    [schema],
  );
  return rows[0];
}

async function isFormat1(client: pg.Client, schema: string): Promise<boolean> {
  const { rowCount } = await client.query(
    `SELECT FROM ${pg.escapeIdentifier(schema)}."Store" WHERE "formatVersion" = 1`,
  );
  return rowCount === 1;
}

function settingsFor({ version, synchronousCommit }: Server, schema: string): string[] {
  return [
    `search_path = ${pg.escapeIdentifier(schema)}`,
    // The forms in which Prisma's adapter reads and writes values.
    ...["TimeZone = 'UTC'", "DateStyle = 'ISO, MDY'", "IntervalStyle = 'postgres'"],
    ...["bytea_output = 'hex'", "extra_float_digits = 1", "standard_conforming_strings = on"],
    // A write waits for its turn.
    "lock_timeout = 0",
    ...(version >= 17 ? ["transaction_timeout = 0"] : []),
    // With these, the server frees the locks of a process that has vanished or hangs in half a minute.
    "idle_in_transaction_session_timeout = 30000",
    ...["tcp_keepalives_idle = 10", "tcp_keepalives_interval = 5", "tcp_keepalives_count = 4"],
    // Every other value already keeps an acknowledged write through a crash.
    ...(synchronousCommit === "off" ? ["synchronous_commit = on"] : []),
  ];
}

/** Most writes fit into pages that exist, so only a new table tells that there is room again. */
async function checkDisk(pool: pg.Pool, health: Health): Promise<void> {
  if (!health.writeProblem) return;
  const client = await pool.connect();
  let isReadOnly = false;
  try {
    await client.query("BEGIN");
    await client.query(
      `CREATE UNLOGGED TABLE room_${process.pid} AS SELECT generate_series(1, 20000)`,
    );
    health.writeProblem = undefined;
  } catch (error) {
    if (!writeProblemOf(error)) throw error;
    isReadOnly = (error as pg.DatabaseError).code === "25006";
  } finally {
    // A session that began as read-only stays so, and is not kept.
    await client.query("ROLLBACK").finally(() => client.release(isReadOnly));
  }
}
