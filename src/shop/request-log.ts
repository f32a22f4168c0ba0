// Notes the lists that were served, for reports, without making a request wait for the database.

import { Mutex } from "async-mutex";
import type { Database } from "../store/database/database.js";
import { storeTraffic, type Traffic } from "../store/events/traffic.js";
import { logPages } from "../store/ledger/ledger.js";
import { type NewPage, type SourceName, sourceLetters } from "../store/ledger/pages.js";
import { checkId } from "../store/validation.js";

export interface ServedList extends Pick<NewPage, "placementId" | "phaseId" | "offset"> {
  requestId: string;
  arm?: string;
  userId?: string | null;
  entries: { item: number; source: { shownAs: SourceName } }[];
  asked: number;
  elapsedMs: number;
}

/** While the database is away, more than this are dropped. */
const mostWaiting = 100_000;
const requestsPerWrite = 500;
/** Each bucket of latency is this much wider than the one below. */
const bucketRatio = Math.SQRT2;

export class RequestLog {
  private readonly requests: NewPage[] = [];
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
      await logPages(this.db, some);
      this.requests.splice(0, some.length);
    }
    const traffic = [...this.traffic.values()];
    this.traffic = new Map();
    if (traffic.length > 0) await storeTraffic(this.db, traffic);
  }

  note(list: ServedList): void {
    const {
      requestId: id,
      placementId,
      phaseId,
      arm,
      userId: given,
      offset,
      entries,
      elapsedMs,
    } = list;
    const nowMs = this.db.clock();
    if (this.requests.length < mostWaiting) {
      const userId = given == null || checkId([], given, this.db.limits) ? null : given;
      // With no user there was no draw, so the request is no part of the experiment.
      this.requests.push({
        id,
        placementId,
        phaseId,
        arm: userId === null ? null : (arm ?? null),
        userId,
        createdMs: nowMs,
        offset,
        items: entries.map(({ item }) => item),
        sources: entries.map(({ source }) => sourceLetters[source.shownAs]).join(""),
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
    sums.filled += entries.length;
    sums.popular += entries.filter(({ source }) => source.shownAs === "POPULAR").length;
  }
}
