// Counts the requests in flight. Every queue inside holds only admitted ones, so this bounds them
// all, before a body is read.

import type { FastifyReply, FastifyRequest } from "fastify";
import { UnavailableError } from "../errors.js";
import { limitVariable } from "../limits.js";

export class Admission {
  private inFlight = 0;
  private readonly work = new WeakMap<FastifyRequest, Promise<unknown>>();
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

  enter(request: FastifyRequest, { raw }: FastifyReply): void {
    const leave = this.takePlace();
    raw.once("close", () => Promise.resolve(this.work.get(request)).then(leave, leave));
  }

  /** What a client leaves behind when it hangs up is still in the queues, and keeps its place. */
  keepDuring<Result>(request: FastifyRequest, work: () => Promise<Result>): Promise<Result> {
    const result = work();
    this.work.set(request, result);
    return result;
  }
}
