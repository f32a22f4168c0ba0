// All that stands between a database and a request.

import type { IncomingHttpHeaders } from "node:http";
import { Gate } from "../access/gate.js";
import { openAdminKey } from "../access/keys.js";
import type { Caller } from "../access/scopes.js";
import { Tokens } from "../access/tokens.js";
import { type Duties, startDuties } from "../jobs/duties.js";
import type { Limits } from "../limits.js";
import { warmUp } from "../lists/serve.js";
import { AnswerRoom } from "../resolvers/answer-size.js";
import { type Context, contextOf } from "../resolvers/context.js";
import { createLoaders } from "../resolvers/loaders.js";
import { Shop } from "../shop/shop.js";
import { findShortItemsByNumber } from "../store/catalog/item-parts.js";
import type { Database } from "../store/database/database.js";
import type { ExplorerOptions } from "./explorer.js";
import type { Metrics } from "./metrics.js";
import { Observer } from "./observer.js";
import { Uploads } from "./uploads.js";

export interface ServiceOptions {
  /** If missing, the one that the database has, or a new one. */
  adminKey?: string;
  explorer?: ExplorerOptions;
  /** With the embedded database it always does. */
  runsJobs?: boolean;
  keepEventsDays?: number;
}

export interface Service {
  /** The admin key, if it was made just now. */
  madeKey?: string;
  hasModel: boolean;
  explorer: ExplorerOptions;
  metrics: Metrics;
  uploads: Uploads;
  gate: Gate;
  limits: Limits;
  contextFor(
    caller: Caller | undefined,
    request: { id: string; headers: IncomingHttpHeaders },
    isAbandoned: () => boolean,
  ): Context;
  /** False if requests would fail. */
  isReady(): Promise<boolean>;
  /** True if only a restart can help. */
  isBroken(): boolean;
  close(): Promise<void>;
}

export async function openService(db: Database, options: ServiceOptions): Promise<Service> {
  const shop = await Shop.open(db, { findItems: findShortItemsByNumber });
  const observer = await Observer.open(shop);
  let duties: Duties | undefined;
  const close = async (): Promise<void> => {
    await duties?.stop();
    await shop.close();
    await observer.close();
  };
  try {
    await warmUp(shop);
    await db.share();
    const runsJobs = options.runsJobs || "folder" in db.location;
    duties = await startDuties(db, { shop, runsJobs, keepEventsDays: options.keepEventsDays });
    // Last, so that no failure comes between making a key and showing it.
    const key = await openAdminKey(db, options.adminKey);
    const gate = new Gate(db, shop, new Tokens(shop.signingSecret), key.hash);
    const parts = { db, shop, gate, loadersFor: createLoaders(db), room: new AnswerRoom() };
    return {
      madeKey: key.made,
      hasModel: shop.catalog.activeModelId !== null,
      explorer: options.explorer ?? {},
      metrics: observer.metrics,
      uploads: new Uploads(db),
      gate,
      limits: db.limits,
      contextFor: (caller, { id, headers }, isAbandoned) =>
        contextOf(parts, caller, observer.watch(id, headers), isAbandoned),
      isReady: () =>
        shop
          .read()
          .then(() => shop.models.use(undefined, async () => true))
          .catch(() => false),
      isBroken: () => shop.follower.state === "diverged",
      close,
    };
  } catch (error) {
    await close();
    throw error;
  }
}
