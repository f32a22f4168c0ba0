// Notes the lists that were served, for reports, without making a request wait for the database.

import { Mutex } from "async-mutex";
import type { Database } from "../store/database/database.js";
import { type PlacementRequest, storeRequests, type Traffic } from "../store/events/request-log.js";
import { checkId } from "../store/validation.js";

export interface ServedList extends Pick<Traffic, "asked" | "filled" | "popular"> {
  requestId: string;
  placement?: string | null;
  arm?: string;
  userId?: string | null;
  elapsedMs: number;
}

/** While the database is away, more than this are dropped. */
const mostWaiting = 100_000;
const requestsPerWrite = 1_000;
/** Each bucket of latency is this much wider than the one below. */
const bucketRatio = Math.SQRT2;

export class RequestLog {
  private readonly requests: PlacementRequest[] = [];
  private traffic = new Map<string, Traffic>();
  private readonly writing = new Mutex();

  constructor(private readonly db: Database) {}

  /** Stores what has been noted so far. After a failure, requests are kept for the next time. */
  flush(): Promise<void> {
    return this.writing.runExclusive(() => this.write());
  }

  private async write(): Promise<void> {
    for (let left = this.requests.length; left > 0; left -= requestsPerWrite) {
      const some = this.requests.slice(0, requestsPerWrite);
      await storeRequests(this.db, some, []);
      this.requests.splice(0, some.length);
    }
    const traffic = [...this.traffic.values()];
    this.traffic = new Map();
    if (traffic.length > 0) await storeRequests(this.db, [], traffic);
  }

  note(list: ServedList): void {
    const { requestId: id, placement, arm, userId: given, elapsedMs } = list;
    const nowMs = this.db.clock();
    if (placement != null && this.requests.length < mostWaiting) {
      const userId = given == null || checkId([], given, this.db.limits) ? null : given;
      // With no user there was no draw, so the request is no part of the experiment.
      this.requests.push({
        id,
        placementId: placement,
        arm: userId === null ? null : (arm ?? null),
        userId,
        createdAt: new Date(nowMs),
      });
    }
    const step = Math.max(0, Math.ceil(Math.log(elapsedMs) / Math.log(bucketRatio)));
    const minuteMs = nowMs - (nowMs % 60_000);
    const key = `${minuteMs} ${step}`;
    const sums = this.traffic.get(key) ?? {
      minute: new Date(minuteMs),
      ms: Number((bucketRatio ** step).toPrecision(2)),
      lists: 0,
      asked: 0,
      filled: 0,
      popular: 0,
    };
    this.traffic.set(key, sums);
    sums.lists++;
    sums.asked += list.asked;
    sums.filled += list.filled;
    sums.popular += list.popular;
  }
}
