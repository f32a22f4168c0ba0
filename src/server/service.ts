// All that stands between a database and a request.

import type { FastifyRequest } from "fastify";
import { Gate } from "../access/gate.js";
import { openAdminKey } from "../access/keys.js";
import type { Caller } from "../access/scopes.js";
import { Tokens } from "../access/tokens.js";
import { startDuties } from "../jobs/duties.js";
import { warmUp } from "../lists/serve.js";
import { AnswerRoom } from "../resolvers/answer-size.js";
import { type Context, contextOf } from "../resolvers/context.js";
import { checkRoomToServe } from "../shop/room.js";
import { Shop } from "../shop/shop.js";
import { findShortItemsByNumber } from "../store/catalog/item-parts.js";
import type { Database } from "../store/database/database.js";
import type { Health } from "../store/database/health.js";
import type { ExplorerOptions } from "./explorer.js";
import { Metrics } from "./metrics.js";
import { startTracing, watchRequest } from "./observer.js";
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
  contextFor(
    caller: Caller | undefined,
    request: FastifyRequest,
    isAbandoned: () => boolean,
  ): Context;
  /** Reads what a list reads, and so fails if lists would. */
  checkLists(): Promise<void>;
  health: Health;
  /** Aborted if the database has lost writes that this service has taken in. Open another then. */
  diverged: AbortSignal;
  close(): Promise<void>;
}

export async function openService(db: Database, options: ServiceOptions): Promise<Service> {
  await checkRoomToServe(db);
  const shop = await Shop.open(db, { findItems: findShortItemsByNumber, startsModel: true });
  let tracing: Awaited<ReturnType<typeof startTracing>>;
  let stopDuties: (() => Promise<void>) | undefined;
  const close = async (): Promise<void> => {
    await stopDuties?.();
    await shop.close();
    await tracing?.close();
  };
  try {
    const metrics = new Metrics(shop);
    tracing = await startTracing();
    await warmUp(shop);
    await db.share();
    const runsJobs = options.runsJobs || "folder" in db.location;
    stopDuties = await startDuties(db, { shop, runsJobs, keepEventsDays: options.keepEventsDays });
    // Last, so that no failure comes between making a key and showing it.
    const key = await openAdminKey(db, options.adminKey);
    const gate = new Gate(db, shop, new Tokens(shop.signingSecret), key.hash);
    const parts = { db, shop, gate, room: new AnswerRoom() };
    return {
      madeKey: key.made,
      hasModel: shop.catalog.activeModelId !== null,
      explorer: options.explorer ?? {},
      metrics,
      uploads: new Uploads(db),
      gate,
      contextFor: (caller, request, isAbandoned) =>
        contextOf(parts, caller, watchRequest(request, metrics, tracing), isAbandoned),
      async checkLists(): Promise<void> {
        await Promise.all([shop.read(), shop.items.load(0)]);
        await shop.models.use(undefined, async () => {});
      },
      health: db.health,
      diverged: shop.follower.diverged,
      close,
    };
  } catch (error) {
    await close();
    throw error;
  }
}
