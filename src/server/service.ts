// All that stands between a database and a request.

import { openAdminKey } from "../access/admin-key.js";
import type { Database } from "../catalog/database.js";
import { Recommender } from "../recommend/recommender.js";
import { createLoaders } from "../resolvers/loaders.js";
import type { ExplorerOptions } from "./explorer.js";
import type { Service } from "./http.js";

export interface ServiceOptions {
  /** If missing, the one that the database has, or a new one. */
  adminKey?: string;
  clock?: () => number;
  explorer?: ExplorerOptions;
}

export interface OpenService extends Service {
  /** The admin key, if it was made just now. */
  madeKey?: string;
  hasModel: boolean;
  close(): Promise<void>;
}

export async function openService(db: Database, options: ServiceOptions): Promise<OpenService> {
  const recommender = await Recommender.open(db, { clock: options.clock });
  const loaders = createLoaders(db);
  try {
    await recommender.warmUp();
    // Last, so that no failure comes between making a key and showing it.
    const key = await openAdminKey(db, options.adminKey);
    return {
      madeKey: key.made,
      hasModel: recommender.live.activeModelId !== null,
      explorer: options.explorer ?? {},
      contextFor: (authorization) => ({
        db,
        recommender,
        loaders,
        isAdmin: key.accepts(authorization),
      }),
      check: () => recommender.live.read(),
      close: () => recommender.close(),
    };
  } catch (error) {
    await recommender.close();
    throw error;
  }
}
