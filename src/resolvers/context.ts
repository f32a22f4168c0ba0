// What every resolver is given.

import type { Database } from "../catalog/database.js";
import type { JobQueue } from "../catalog/job-queue.js";
import type { Recommender, ServedPage } from "../recommend/recommender.js";
import type { Loaders } from "./loaders.js";

/** Tells the log, the metrics and the traces of one request. */
export interface RequestWatch {
  requestId: string;
  notePage(page: ServedPage, first: number): void;
  /** `outcome` is OK, or the code of the first error. */
  end(operation: string | undefined, outcome: string): void;
}

export interface Context {
  db: Database;
  recommender: Recommender;
  queue: JobQueue;
  loaders: Loaders;
  watch: RequestWatch;
  isAdmin: boolean;
  /** Whether the client has gone. */
  isAbandoned(): boolean;
}
