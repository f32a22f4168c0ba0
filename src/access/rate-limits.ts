// How often each key and token may ask. Every server counts for itself, in memory.

import { RateLimiterMemory, type RateLimiterRes } from "rate-limiter-flexible";
import type { Caller } from "./scopes.js";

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

export class RateLimits {
  private readonly byRate = new Map<number, RateLimiterMemory>();

  async count(rate: Caller["rate"]): Promise<void> {
    if (!rate) return;
    const { bucket, perMinute } = rate;
    const limiter =
      this.byRate.get(perMinute) ?? new RateLimiterMemory({ points: perMinute, duration: 60 });
    this.byRate.set(perMinute, limiter);
    await limiter.consume(bucket).catch(({ msBeforeNext }: RateLimiterRes) => {
      throw new RateError(perMinute, Math.max(1, Math.ceil(msBeforeNext / 1000)));
    });
  }
}
