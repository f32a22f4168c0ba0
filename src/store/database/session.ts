// PGlite has one session. This lends it to one connection at a time, each for a whole transaction.

import type { PGlite } from "@electric-sql/pglite";

export interface Client {
  /** Another process. It never has more than half of the time while the holder is busy. */
  isGuest: boolean;
  answer(bytes: Uint8Array<ArrayBuffer>): void;
  /** Called on a guest that keeps a transaction open and says nothing. */
  hangUp(): void;
}

/** What ends the answer to a statement that leaves no transaction open. */
const readyAndIdle = Buffer.from("Z\0\0\0\x05I", "latin1");
const panic = Buffer.from("SPANIC\0");
const [holderCalmMs, guestPatienceMs] = [1_000, 10_000];

export class Session {
  private queue: Promise<unknown> = Promise.resolve();
  private owner?: { client: Client; end(): void };
  private holderSeenMs = -Infinity;
  private guestsResumeMs = 0;
  private silence?: NodeJS.Timeout;
  private readonly sent = new WeakMap<Client, Promise<void>>();

  /** After a panic, as when the disk is full, PGlite's next statement would never return. */
  constructor(
    private readonly pglite: PGlite,
    private readonly onPanic: () => void,
  ) {}

  /** `request` is whole messages of PostgreSQL's protocol. */
  send(client: Client, request: Uint8Array): void {
    this.afterEarlier(client, async () => {
      if (this.owner?.client !== client) await this.takeTurn(client);
      clearTimeout(this.silence);
      const response = await this.execute(request);
      // Looked for only in an answer that did not end as usual, so that no stored text passes for one.
      const hasPanicked = response.at(-6) !== readyAndIdle[0] && response.includes(panic);
      const isOver = response.subarray(-readyAndIdle.length).equals(readyAndIdle);
      client.answer(new Uint8Array(response));
      if (hasPanicked) this.onPanic();
      else if (isOver) this.owner?.end();
      else if (client.isGuest) this.silence = setTimeout(client.hangUp, guestPatienceMs);
    });
  }

  leave(client: Client): void {
    this.afterEarlier(client, async () => {
      if (this.owner?.client !== client) return;
      clearTimeout(this.silence);
      await this.pglite.exec("ROLLBACK");
      this.owner.end();
    });
  }

  /** Runs `work` while no transaction is open. */
  between<Result>(work: (pglite: PGlite) => Promise<Result>): Promise<Result> {
    const result = this.queue.then(() => work(this.pglite));
    this.queue = result.catch(() => {});
    return result;
  }

  private afterEarlier(client: Client, work: () => Promise<void>): void {
    this.sent.set(client, (this.sent.get(client) ?? Promise.resolve()).then(work));
  }

  private async takeTurn(client: Client): Promise<void> {
    if (client.isGuest) {
      const pauseMs = this.guestsResumeMs - performance.now();
      if (pauseMs > 1) await new Promise((resume) => setTimeout(resume, pauseMs));
    }
    await new Promise<void>((begin) => {
      void this.between(async () => {
        const startMs = performance.now();
        await new Promise<void>((end) => {
          this.owner = { client, end };
          begin();
        });
        this.owner = undefined;
        const endMs = performance.now();
        if (!client.isGuest) this.holderSeenMs = endMs;
        else if (startMs - this.holderSeenMs < holderCalmMs)
          this.guestsResumeMs = endMs + Math.min(holderCalmMs, endMs - startMs);
      });
    });
  }

  private async execute(request: Uint8Array): Promise<Buffer> {
    // As a stream, which PGlite does not parse for itself. Each piece is a view of its memory.
    const pieces: Uint8Array[] = [];
    const onRawData = (piece: Uint8Array): void => void pieces.push(piece.slice());
    // The files are written as it runs, so there is nothing to sync afterwards.
    await this.pglite.execProtocolRawStream(request, { syncToFs: false, onRawData });
    return Buffer.concat(pieces);
  }
}
