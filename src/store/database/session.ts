// PGlite has one session. This lends it to one connection at a time, each for a whole transaction.

import type { PGlite } from "@electric-sql/pglite";
import { Mutex } from "async-mutex";
import { memoize } from "../../memoize.js";

export interface Client {
  /** True for another process. While this process is busy, guests get at most half of the time. */
  isGuest: boolean;
  answer(bytes: Uint8Array<ArrayBuffer>): void;
  /** Called on a guest that keeps a transaction open and says nothing. */
  hangUp(): void;
}

/** What ends the answer to a statement that leaves no transaction open. */
const readyAndIdle = Buffer.from("Z\0\0\0\x05I", "latin1");
const panic = Buffer.from("SPANIC\0");
/** The fields of an error that hold its code. They are of one length, so one can replace the other. */
const [readOnlyCode, diskFullCode] = [Buffer.from("\0C25006\0"), Buffer.from("\0C53100\0")];
const [holderCalmMs, guestPatienceMs] = [1_000, 10_000];

export class Session {
  isRefusingWrites = false;
  private readonly turn = new Mutex();
  /** The connection that has the turn. */
  private owner?: { client: Client; startMs: number };
  private holderSeenMs = -Infinity;
  private guestsResumeMs = 0;
  private silence?: NodeJS.Timeout;
  /** Keeps each connection's requests in the order in which it sent them. */
  private readonly lineOf = memoize((_: Client) => new Mutex());

  /** After a panic, as when the disk is full, PGlite's next statement would never return. */
  constructor(
    private readonly pglite: PGlite,
    private readonly onPanic: () => void,
  ) {}

  /** `request` is whole messages of PostgreSQL's protocol. */
  send(client: Client, request: Uint8Array): void {
    // A client's Terminate message is dropped, because the session must outlive the connection.
    if (request[0] === "X".charCodeAt(0)) return;
    void this.lineOf(client).runExclusive(async () => {
      if (this.owner?.client !== client) await this.takeTurn(client);
      clearTimeout(this.silence);
      const response = await this.execute(request);
      // A panic is looked for only in an answer with no normal end, so stored text cannot pass for one.
      const hasPanicked = response.at(-6) !== readyAndIdle[0] && response.includes(panic);
      const isOver = response.subarray(-readyAndIdle.length).equals(readyAndIdle);
      const refusal = this.isRefusingWrites ? response.indexOf(readOnlyCode) : -1;
      if (refusal >= 0) diskFullCode.copy(response, refusal);
      client.answer(new Uint8Array(response));
      if (hasPanicked) this.onPanic();
      else if (isOver) this.endTurn();
      else if (client.isGuest) this.silence = setTimeout(client.hangUp, guestPatienceMs);
    });
  }

  leave(client: Client): void {
    void this.lineOf(client).runExclusive(async () => {
      if (this.owner?.client !== client) return;
      clearTimeout(this.silence);
      await this.pglite.exec("ROLLBACK");
      this.endTurn();
    });
  }

  /** Until it is called with false, every write fails as if the disk were full. */
  refuseWrites(isRefusing: boolean): Promise<void> {
    return this.between(async (pglite) => {
      await pglite.exec(`SET default_transaction_read_only = ${isRefusing}`);
      this.isRefusingWrites = isRefusing;
    });
  }

  /** Runs `work` while no transaction is open. */
  between<Result>(work: (pglite: PGlite) => Promise<Result>): Promise<Result> {
    return this.turn.runExclusive(() => work(this.pglite));
  }

  private async takeTurn(client: Client): Promise<void> {
    if (client.isGuest) {
      const pauseMs = this.guestsResumeMs - performance.now();
      if (pauseMs > 1) await new Promise((resume) => setTimeout(resume, pauseMs));
    }
    await this.turn.acquire();
    this.owner = { client, startMs: performance.now() };
  }

  /** While the holder is busy, guests pause after a turn for as long as that turn took. */
  private endTurn(): void {
    if (!this.owner) return;
    const { client, startMs } = this.owner;
    const endMs = performance.now();
    if (!client.isGuest) this.holderSeenMs = endMs;
    else if (startMs - this.holderSeenMs < holderCalmMs)
      this.guestsResumeMs = endMs + Math.min(holderCalmMs, endMs - startMs);
    this.owner = undefined;
    this.turn.release();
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
