// Keeps the embedded database's thread running. If it stops by itself, it is started again.

import { once } from "node:events";
import { statfsSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { MessageChannel, Worker } from "node:worker_threads";
import { InputError } from "../../errors.js";
import { diskFullMessage } from "./failures.js";
import { Health } from "./health.js";
import { PortSocket } from "./port-socket.js";

// The path goes through dist/, so that it also resolves when this file runs from src/.
const workerFile = new URL("../../../dist/store/database/embedded-worker.js", import.meta.url);
/** With less free space the disk counts as full. A new file of the write-ahead log needs half. */
const leastFreeBytes = 32 * 1024 * 1024;
const restartPauseMs = 1_000;

export class EmbeddedThread {
  readonly health = new Health();
  /** Missing while it is down. */
  private worker?: Worker;
  private sharing?: Promise<unknown>;
  private restarting?: Promise<void>;
  private readonly stopping = new AbortController();

  constructor(private readonly folder: string) {}

  async start(): Promise<void> {
    const worker = new Worker(workerFile, { workerData: this.folder });
    await once(worker, "message").catch(({ message }: Error) => {
      throw new InputError(
        this.explain(
          `The database in ${this.folder} does not open (${message}). Restore the folder from a backup, or choose another with --data.`,
        ),
      );
    });
    let cause = "a fault";
    worker.on("error", ({ message }) => {
      cause = message;
    });
    worker.once("exit", () => {
      this.worker = undefined;
      if (this.stopping.signal.aborted) return;
      this.health.outage = this.explain(
        `The embedded database stopped after ${cause}. Every acknowledged write is kept.`,
      );
      this.restarting = this.restart();
    });
    this.worker = worker;
  }

  connect(): PortSocket {
    const { port1, port2 } = new MessageChannel();
    if (this.worker) this.worker.postMessage(port2, [port2]);
    else port2.close();
    return new PortSocket(port1);
  }

  /** Writes are refused before the last bytes are gone, since PostgreSQL stops if its log cannot grow. */
  checkDisk(): void {
    this.health.writeProblem = this.isDiskFull() ? diskFullMessage : undefined;
    this.worker?.postMessage(this.health.writeProblem ? "full" : "roomy");
  }

  async share(): Promise<void> {
    if (!this.worker) return;
    if (!this.sharing) this.worker.postMessage("share");
    this.sharing ??= once(this.worker, "message");
    await this.sharing;
  }

  async stop(): Promise<void> {
    this.stopping.abort();
    await this.restarting;
    const { worker } = this;
    worker?.postMessage("stop");
    if (worker) await new Promise((exited) => worker.once("exit", exited));
  }

  private async restart(): Promise<void> {
    const { signal } = this.stopping;
    while (await setTimeout(restartPauseMs, true, { signal }).catch(() => false)) {
      try {
        await this.start();
        this.health.outage = undefined;
        if (this.sharing) this.worker?.postMessage("share");
        return;
      } catch (error) {
        this.health.outage = (error as Error).message;
      }
    }
  }

  private explain(otherwise: string): string {
    return this.isDiskFull() ? diskFullMessage : otherwise;
  }

  private isDiskFull(): boolean {
    const { bavail, bsize } = statfsSync(this.folder);
    return bavail * bsize < leastFreeBytes;
  }
}
