// What every request passes before it is executed, over HTTP and WebSocket alike.

import { LRUCache } from "lru-cache";
import { RateLimiterMemory, type RateLimiterRes } from "rate-limiter-flexible";
import { type Caller, has } from "../access/scopes.js";
import { InputError } from "../errors.js";
import { type Limits, limitVariable } from "../limits.js";
import { checkShape } from "./query-shape.js";

const writing = [
  "WRITE_CATALOG",
  "WRITE_USERS",
  "WRITE_CONSTRAINTS",
  "WRITE_ENFORCED",
  "RECORD_EVENTS",
] as const;

export class RateError extends Error {
  override name = "RateError";

  constructor(
    perMinute: number,
    readonly retryAfterSeconds: number,
  ) {
    super(
      `This caller may send ${perMinute} requests a minute. Try again in ${retryAfterSeconds} seconds.`,
    );
  }
}

export class Door {
  /** By requests a minute. Every server counts for itself, in memory. */
  private readonly limiters = new Map<number, RateLimiterMemory>();
  private readonly passedQueries = new LRUCache<string, true>({
    maxSize: 4_000_000,
    sizeCalculation: (_, text) => text.length + 1,
  });

  constructor(private readonly limits: Limits) {}

  /** Applies the rate limit. An unknown caller, who can only read the schema, counts by address. */
  async count(caller: Caller | undefined, address: string): Promise<void> {
    const rate = caller
      ? caller.rate
      : { bucket: address, perMinute: this.limits.tokenRequestsPerMinute };
    if (!rate) return;
    const { bucket, perMinute } = rate;
    const limiter =
      this.limiters.get(perMinute) ?? new RateLimiterMemory({ points: perMinute, duration: 60 });
    this.limiters.set(perMinute, limiter);
    await limiter.consume(bucket).catch(({ msBeforeNext }: RateLimiterRes) => {
      throw new RateError(perMinute, Math.max(1, Math.ceil(msBeforeNext / 1000)));
    });
  }

  /** Anyone can get a token or send no key at all, so such callers may send only small bodies. */
  checkBody(sizeBytes: number, caller: Caller | undefined): void {
    const most = this.limits.browserBodyBytes;
    if (sizeBytes > most && (!caller || caller.token))
      throw new InputError(
        `With no valid key, a request's body may have ${most} bytes (${limitVariable("browserBodyBytes")}).`,
      );
  }

  checkQuery(text: unknown, caller: Caller | undefined): void {
    if (typeof text !== "string" || this.passedQueries.has(text)) return;
    const mayWrite = caller !== undefined && writing.some((scope) => has(caller, scope));
    if (checkShape(text, mayWrite, this.limits)) this.passedQueries.set(text, true);
  }
}
