// Serves a page, through its placement if it names one, and notes it for reports without making it wait.

import { randomUUID } from "node:crypto";
import type { Database } from "../store/database/database.js";
import { type PlacementRequest, storeRequests, type Traffic } from "../store/events/request-log.js";
import { checkId } from "../store/validation.js";
import type { Recommender, ServedPage } from "./make-list.js";
import { type PlacementPlan, planOf } from "./placements/resolve.js";
import type { PageRequest } from "./request.js";

export interface StorefrontPage extends ServedPage {
  requestId: string;
  arm?: string;
}

/** While the database is away, more than this are dropped. */
const mostWaiting = 100_000;
const requestsPerWrite = 1_000;
/** Each bucket of latency is this much wider than the one below. */
const bucketRatio = Math.SQRT2;

export class Storefront {
  private readonly requests: PlacementRequest[] = [];
  private traffic = new Map<string, Traffic>();
  private writing: Promise<void> = Promise.resolve();

  constructor(
    private readonly db: Database,
    private readonly recommender: Recommender,
  ) {}

  /** A preview is left out of the reports, and so is a page for a caller who turns out not to be `allowed`. */
  async serve(
    request: PageRequest,
    { isPreview = false, allowed }: { isPreview?: boolean; allowed?: Promise<unknown> } = {},
  ): Promise<StorefrontPage> {
    const { db, recommender } = this;
    let plan: PlacementPlan | undefined;
    const page = await recommender.recommend(request, () => {
      plan = planOf(recommender.live.config, request, db.clock());
      return plan;
    });
    const served = { ...page, requestId: randomUUID(), arm: plan?.arm };
    await allowed;
    if (!isPreview) this.note(request, served);
    return served;
  }

  /** Stores what has been noted so far. After a failure, requests are kept for the next time. */
  flush(): Promise<void> {
    const write = (): Promise<void> => this.write();
    this.writing = this.writing.then(write, write);
    return this.writing;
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

  private note(
    { placement, userId: given, first }: PageRequest,
    { requestId: id, arm, entries, stagesMs }: StorefrontPage,
  ): void {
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
    const elapsedMs = Object.values(stagesMs).reduce((sum, ms) => sum + ms);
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
    sums.asked += first;
    sums.filled += entries.length;
    sums.popular += entries.filter(({ source }) => source === "POPULAR").length;
  }
}
