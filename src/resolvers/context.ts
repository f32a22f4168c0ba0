// What every resolver is given.

import type { Database } from "../catalog/database.js";
import type { Recommender } from "../recommend/recommender.js";
import type { Loaders } from "./loaders.js";

export interface Context {
  db: Database;
  recommender: Recommender;
  loaders: Loaders;
  isAdmin: boolean;
  /** Whether the client has gone. */
  isAbandoned(): boolean;
}
