// Counts the requests in flight. Every queue inside holds only admitted ones, so this bounds them
// all, before a body is read.

import type { FastifyReply, FastifyRequest } from "fastify";

export class Admission {
  private inFlight = 0;
  private readonly work = new WeakMap<FastifyRequest, Promise<unknown>>();

  constructor(private readonly most: number) {}

  /** False if there is no place. */
  enter(request: FastifyRequest, { raw }: FastifyReply): boolean {
    if (this.inFlight >= this.most) return false;
    this.inFlight++;
    const leave = (): void => void this.inFlight--;
    raw.once("close", () => Promise.resolve(this.work.get(request)).then(leave, leave));
    return true;
  }

  /** What a client leaves behind when it hangs up is still in the queues, and keeps its place. */
  keepDuring<Result>(request: FastifyRequest, work: () => Promise<Result>): Promise<Result> {
    const result = work();
    this.work.set(request, result);
    return result;
  }
}
