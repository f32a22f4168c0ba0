// Counts the requests in flight. Every queue inside holds only admitted ones, so this bounds them
// all, before a body is read.

import type { Socket } from "node:net";
import type { FastifyReply, FastifyRequest } from "fastify";
import { UnavailableError } from "../errors.js";
import { limitVariable } from "../limits.js";

export class Admission {
  private inFlight = 0;
  private readonly work = new WeakMap<FastifyRequest, Promise<unknown>>();
  /** For each connection, what must happen when its unsent responses are given up. */
  private readonly unsent = new WeakMap<Socket, Set<() => void>>();
  /** Made once, so that a refusal costs no stack trace. */
  private readonly busy: UnavailableError;

  constructor(private readonly most: number) {
    this.busy = new UnavailableError(
      `The server is busy with ${most} requests (${limitVariable("requestsInFlight")}). Try again.`,
    );
  }

  /** Throws if there is none. Gives what frees it. */
  takePlace(): () => void {
    if (this.inFlight >= this.most) throw this.busy;
    this.inFlight++;
    return () => void this.inFlight--;
  }

  enter(request: FastifyRequest, reply: FastifyReply): void {
    const leave = this.takePlace();
    this.whenSent(request, reply, () => Promise.resolve(this.work.get(request)).then(leave, leave));
  }

  /** Calls `then` once, when the response has been sent or never will be. */
  whenSent({ socket }: FastifyRequest, { raw }: FastifyReply, then: () => unknown): void {
    if (raw.destroyed || socket.destroyed) return void then();
    const waiting = this.unsent.get(socket) ?? this.watch(socket);
    const end = (): void => void (waiting.delete(end) && then());
    waiting.add(end);
    raw.once("close", end);
  }

  /** What a client leaves behind when it hangs up is still in the queues, and keeps its place. */
  keepDuring<Result>(request: FastifyRequest, work: () => Promise<Result>): Promise<Result> {
    const result = work();
    this.work.set(request, result);
    return result;
  }

  /** A response that waits behind another on its connection is not told when that closes. */
  private watch(socket: Socket): Set<() => void> {
    const waiting = new Set<() => void>();
    this.unsent.set(socket, waiting);
    socket.once("close", () => {
      for (const end of waiting) end();
    });
    return waiting;
  }
}
