// A connection to PostgreSQL on which every statement runs with Espalier's settings, and is watched.

import { randomBytes } from "node:crypto";
import type { Socket } from "node:net";
import pg from "pg";
import { writeProblemOf } from "./failures.js";
import type { Health } from "./health.js";
import type { Waiter, Watchdog } from "./watchdog.js";

export interface ConnectionOptions extends pg.PoolConfig {
  /** Each as `name = value`. */
  settings: string[];
  /**
   * False behind a pooler. There, each transaction may get another session, which other programs and
   * other shops use too. So the settings are made for each transaction, and end with it.
   */
  isDirect: boolean;
  mayTakeLong: boolean;
  watchdog: Watchdog;
  health: Health;
}

type Statement = string | pg.QueryConfig;
type Callback<Result> = (error?: Error, result?: Result) => void;

export class Connection extends pg.Client {
  /** pg's own status lags behind a statement that has failed. */
  private isInTransaction = false;
  private readonly own: ConnectionOptions;
  /** Behind a pooler, the watchdog finds this connection's transaction by this start of its application_name. */
  private readonly mark = `#${randomBytes(6).toString("hex")} `;

  constructor(options?: pg.ClientConfig) {
    // A pool hides the password from enumeration, but here it is in the connection string.
    super({ ...options, pipeline: true });
    this.own = options as ConnectionOptions;
    // A broken connection also fails its statements. With no listener, this event would end the process.
    this.on("error", () => {});
  }

  // biome-ignore lint/suspicious/noExplicitAny: pg declares overloads, with and without a callback.
  override connect(callback?: any): any {
    const { isDirect, settings } = this.own;
    const connecting = this.watched(false, async () => {
      await super.connect().catch((cause: Error) => {
        // Whatever a server that was there at the start says now, it is no fault of the request.
        throw writeProblemOf(cause) ? cause : new Error(`Connection terminated: ${cause.message}`);
      });
      if (isDirect) {
        // After a switchover, the address may lead to a standby for a while. It would be kept for good.
        const { rows } = await super.query("SELECT WHERE pg_is_in_recovery()");
        if (rows.length > 0) {
          await this.end();
          throw new Error("Connection terminated: the server is a standby.");
        }
        const all = ["default_transaction_isolation = 'read committed'", ...settings];
        await super.query(all.map((setting) => `SET ${setting}`).join("; "));
      }
      return this;
    });
    return handOver(connecting, callback);
  }

  // biome-ignore lint/suspicious/noExplicitAny: likewise.
  override query(statement: any, values?: any, callback?: any): any {
    const running = this.watched(this.own.mayTakeLong, () => this.run(statement, values));
    running.catch((error) => {
      this.own.health.writeProblem = writeProblemOf(error) ?? this.own.health.writeProblem;
    });
    return handOver(running, callback);
  }

  private async run(statement: Statement, values?: unknown[]): Promise<pg.QueryResult> {
    const send = (): Promise<pg.QueryResult> => super.query(statement, values);
    const text = typeof statement === "string" ? statement : statement.text;
    if (this.own.isDirect) return send();
    if (this.isInTransaction) {
      this.isInTransaction = text !== "COMMIT" && text !== "ROLLBACK";
      return send();
    }
    if (text.startsWith("BEGIN")) {
      this.isInTransaction = true;
      return this.begin(text);
    }
    // The three leave together, so they cost one round trip. After a failure, COMMIT rolls back.
    const steps = [this.begin("BEGIN"), send(), super.query("COMMIT")];
    await Promise.allSettled(steps);
    return (await Promise.all(steps))[1];
  }

  private begin(text: string): Promise<pg.QueryResult> {
    const level = text.includes("ISOLATION") ? "" : " ISOLATION LEVEL READ COMMITTED";
    // A SELECT, as of set_config, would keep Prisma's next statement from raising the isolation level.
    const name = `application_name = ${pg.escapeLiteral(this.mark + applicationNameOf(this))}`;
    return super.query([text + level, ...this.own.settings, name].join("; SET LOCAL "));
  }

  private watched<Result>(mayTakeLong: boolean, start: () => Promise<Result>): Promise<Result> {
    const waiter: Waiter = {
      isServedBy: ({ id, name }) =>
        this.own.isDirect ? id === backendIdOf(this) : name.startsWith(this.mark),
      mayTakeLong,
      bytesRead: () => (this.connection.stream as Socket).bytesRead,
      drop: (error) => void this.connection.stream.on("error", () => {}).destroy(error),
    };
    return this.own.watchdog.watch(waiter, start);
  }
}

/** The ID that the server gave at the start, which pg keeps but does not declare. */
export function backendIdOf(client: pg.Client): number {
  return (client as unknown as { processID: number }).processID;
}

/** The name that it connects under, which pg does not declare either. */
function applicationNameOf(client: pg.Client): string {
  const given = (client as unknown as { connectionParameters: pg.ClientConfig })
    .connectionParameters;
  return given.application_name || (given.fallback_application_name as string);
}

/** The pool passes callbacks. Everything else takes the promise. */
function handOver<Result>(
  promise: Promise<Result>,
  callback?: Callback<Result>,
): Promise<Result> | undefined {
  if (!callback) return promise;
  promise.then((result) => callback(undefined, result), callback);
  return undefined;
}
