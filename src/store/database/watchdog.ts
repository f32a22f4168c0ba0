// Ends statements that wait for a database which has gone silent. A statement may take as long as it
// needs, provided that a second connection finds the database at work on it.

import pg from "pg";
import { silentMessage } from "./failures.js";
import type { Health } from "./health.js";

/** One of the server's processes. */
interface Backend {
  id: number;
  name: string;
}

export interface Waiter {
  isServedBy(backend: Backend): boolean;
  /** False for what is quick by nature, such as connecting. */
  mayTakeLong: boolean;
  /** Grows while an answer is arriving. */
  bytesRead(): number;
  drop(error: Error): void;
}

/** Time is counted in ticks, so that a stall of this process is not blamed on the database. */
const tickMs = 250;

export class Watchdog {
  private readonly waiters = new Map<Waiter, { silentTicks: number; bytesRead: number }>();
  private readonly timer = setInterval(() => this.tick(), tickMs).unref();
  private readonly mostTicks: number;
  private hasProbeFailed = false;
  private probing?: { client: pg.Client; ticks: number };

  constructor(
    private readonly config: pg.ClientConfig,
    private readonly health: Health,
    patienceMs: number,
  ) {
    this.mostTicks = patienceMs / tickMs;
  }

  /** While the database is known to be silent this fails at once, so that no queue builds up. */
  async watch<Result>(waiter: Waiter, start: () => Promise<Result>): Promise<Result> {
    if (this.health.outage) {
      waiter.drop(new Error(silentMessage));
      throw new Error(silentMessage);
    }
    this.waiters.set(waiter, { silentTicks: 0, bytesRead: waiter.bytesRead() });
    return start().finally(() => this.waiters.delete(waiter));
  }

  stop(): void {
    clearInterval(this.timer);
    this.probing?.client.connection.stream.destroy();
  }

  private tick(): void {
    let longest = 0;
    for (const [waiter, state] of this.waiters) {
      const bytesRead = waiter.bytesRead();
      state.silentTicks = bytesRead > state.bytesRead ? 0 : state.silentTicks + 1;
      state.bytesRead = bytesRead;
      longest = Math.max(longest, state.silentTicks);
    }
    if (longest >= this.mostTicks && this.hasProbeFailed) this.health.outage = silentMessage;
    for (const [waiter, { silentTicks }] of this.waiters) {
      if (this.health.outage || silentTicks > this.mostTicks) waiter.drop(new Error(silentMessage));
    }
    if (!this.probing) {
      if (this.hasProbeFailed || longest >= this.mostTicks / 4) void this.probe();
    } else if (++this.probing.ticks >= 0.625 * this.mostTicks) {
      this.probing.client.connection.stream.destroy(new Error(silentMessage));
    }
  }

  private async probe(): Promise<void> {
    const client = new pg.Client(this.config).on("error", () => {});
    this.probing = { client, ticks: 0 };
    try {
      await client.connect();
      // A login that has taken on another role is not shown the state, even of its own sessions.
      const { rows } = await client.query<Backend>(`
        SELECT pid AS id, coalesce(application_name, '') AS name FROM pg_stat_activity
        WHERE coalesce(state, '') NOT LIKE 'idle%'`);
      this.vouchFor((waiter) => rows.some(waiter.isServedBy));
    } catch (error) {
      // A server that has no room for another connection may still be at work on the others.
      if (/^53/.test((error as pg.DatabaseError).code ?? "")) this.vouchFor(() => true);
      else this.hasProbeFailed = true;
    } finally {
      void client.end();
      this.probing = undefined;
    }
  }

  private vouchFor(isAtWork: (waiter: Waiter) => boolean): void {
    [this.hasProbeFailed, this.health.outage] = [false, undefined];
    for (const [waiter, state] of this.waiters) {
      if (waiter.mayTakeLong && isAtWork(waiter)) state.silentTicks = 0;
    }
  }
}
