// What every request passes before it is executed, over HTTP and WebSocket alike.

import { RateLimits } from "../access/rate-limits.js";
import { type Caller, has } from "../access/scopes.js";
import { InputError } from "../errors.js";
import { type Limits, limitVariable } from "../limits.js";
import { ShapeCheck } from "./query-shape.js";

const writing = [
  "WRITE_CATALOG",
  "WRITE_USERS",
  "WRITE_CONSTRAINTS",
  "WRITE_ENFORCED",
  "RECORD_EVENTS",
] as const;

export class Door {
  private readonly rates = new RateLimits();
  private readonly shapes: ShapeCheck;

  constructor(private readonly limits: Limits) {
    this.shapes = new ShapeCheck(limits);
  }

  /** Applies the rate limit. An unknown caller, who can only read the schema, counts by address. */
  count(caller: Caller | undefined, address: string): Promise<void> {
    return this.rates.count(
      caller ? caller.rate : { bucket: address, perMinute: this.limits.tokenRequestsPerMinute },
    );
  }

  /** Anyone can get a token or send no key at all, so such callers may send only small bodies. */
  hasSmallBodies(caller: Caller | undefined): boolean {
    return !caller || caller.token !== undefined;
  }

  checkSmallBody(sizeBytes: number): void {
    const most = this.limits.browserBodyBytes;
    if (sizeBytes > most)
      throw new InputError(
        `With no valid key, a request's body may have ${most} bytes (${limitVariable("browserBodyBytes")}).`,
      );
  }

  checkQuery(text: unknown, caller: Caller | undefined): void {
    if (typeof text === "string")
      this.shapes.check(text, caller !== undefined && writing.some((scope) => has(caller, scope)));
  }
}
