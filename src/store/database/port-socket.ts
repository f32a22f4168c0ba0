// Stands in for pg's socket, and carries its bytes over a message port to PGlite's thread. A
// statement is then one message each way, and no other process can reach the database.

import { Duplex } from "node:stream";
import type { MessagePort } from "node:worker_threads";

export class PortSocket extends Duplex {
  constructor(private readonly port: MessagePort) {
    super();
    port.on("message", (bytes: Uint8Array) => this.push(bytes));
    port.on("close", () => this.destroy());
  }

  setNoDelay(): void {}

  connect(): void {
    process.nextTick(() => this.emit("connect"));
  }

  /** The pool calls this when it hands a connection out. */
  ref(): void {}

  override _read(): void {}

  /** pg writes whole messages, and corks the stream around those of one statement. */
  override _writev(chunks: { chunk: Buffer }[], done: () => void): void {
    // Copied, since a small Buffer is a view of a pool that would be cloned whole.
    const bytes = new Uint8Array(Buffer.concat(chunks.map(({ chunk }) => chunk)));
    this.port.postMessage(bytes, [bytes.buffer]);
    done();
  }

  override _final(done: () => void): void {
    this.port.close();
    done();
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.port.close();
    done(error);
  }
}
