// Counts the requests in flight. Every queue inside holds only admitted ones, so this bounds them
// all, before a body is read.

import type { Socket } from "node:net";
import { Semaphore } from "async-mutex";
import type { FastifyReply, FastifyRequest } from "fastify";
import { UnavailableError } from "../errors.js";
import { type Limits, limitVariable } from "../limits.js";

const mostSendingMs = 120_000;

export class Admission {
  private inFlight = 0;
  private readonly work = new WeakMap<FastifyRequest, Promise<unknown>>();
  /** For each connection, what must happen when its unsent responses are given up. */
  private readonly unsent = new WeakMap<Socket, Set<() => void>>();
  /** Made once, so that a refusal costs no stack trace. */
  private readonly busy: UnavailableError;

  /** Limits the bytes of large bodies in flight. A parsed body takes many times its size. */
  private readonly bodyRoom: Semaphore;

  constructor(private readonly limits: Limits) {
    this.bodyRoom = new Semaphore(2 * limits.bodyBytes);
    this.busy = new UnavailableError(
      `The server is busy with ${limits.requestsInFlight} requests (${limitVariable("requestsInFlight")}). Try again.`,
    );
  }

  /** Takes a place among the requests in flight, or throws. Gives the function that frees it. */
  takePlace(): () => void {
    if (this.inFlight >= this.limits.requestsInFlight) throw this.busy;
    this.inFlight++;
    return () => void this.inFlight--;
  }

  enter(request: FastifyRequest, reply: FastifyReply): void {
    this.whenOver(request, reply, this.takePlace());
  }

  /** A large body is left unread, which makes its client wait, until there is room for it. */
  async makeRoom(request: FastifyRequest, reply: FastifyReply, sizeBytes: number): Promise<void> {
    const [, free] = await this.bodyRoom.acquire(Math.min(sizeBytes, this.limits.bodyBytes));
    // A client that stops sending would keep the room for ever.
    const stalled = setTimeout(() => request.raw.complete || request.raw.destroy(), mostSendingMs);
    this.whenOver(request, reply, () => {
      clearTimeout(stalled);
      free();
    });
  }

  private whenOver(request: FastifyRequest, reply: FastifyReply, then: () => void): void {
    this.whenSent(request, reply, () => Promise.resolve(this.work.get(request)).then(then, then));
  }

  /** Calls `then` once, when the response has been sent or never will be. */
  whenSent({ socket }: FastifyRequest, { raw }: FastifyReply, then: () => unknown): void {
    if (raw.destroyed || socket.destroyed) return void then();
    const waiting = this.unsent.get(socket) ?? this.watch(socket);
    const end = (): void => void (waiting.delete(end) && then());
    waiting.add(end);
    raw.once("close", end);
  }

  /** Keeps a request's place until its work ends, which goes on even if the client hangs up. */
  keepDuring<Result>(request: FastifyRequest, work: () => Promise<Result>): Promise<Result> {
    const result = work();
    this.work.set(request, result);
    return result;
  }

  /** Listens to the socket itself, since a response queued behind another gets no close event. */
  private watch(socket: Socket): Set<() => void> {
    const waiting = new Set<() => void>();
    this.unsent.set(socket, waiting);
    socket.once("close", () => {
      for (const end of waiting) end();
    });
    return waiting;
  }
}
