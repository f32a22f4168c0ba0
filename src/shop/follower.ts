// Follows a shop's two logs, of catalog changes and of events. It keeps the copy of the catalog from
// ever being behind a request, and brings any other copy up to date when a request needs that one.

import { setMaxListeners } from "node:events";
import { UnavailableError } from "../errors.js";
import { type CatalogChanges, readChanges } from "../store/catalog/changes.js";
import type { ItemEdits } from "../store/catalog/item-types.js";
import { readEpoch } from "../store/database/change-log.js";
import type { Database } from "../store/database/database.js";
import { readHistories, type UserHistory } from "../store/events/histories.js";
import type { EventsHead } from "../store/events/log.js";
import { batchLoader } from "./batching.js";
import type { LiveCatalog } from "./live-catalog.js";

/**
 * - `loading`: the whole catalog is being read. Its items are newer than its sets, so lists wait.
 * - `serving`: the copy is whole, and takes in changes one version after another.
 * - `diverged`: the database has lost writes that the copy holds. Item numbers and versions may
 *   have been given out again, so nothing of this shop can be kept. A server opens a new one.
 */
export type ShopState = "loading" | "serving" | "diverged";

/** Something in memory that is made from a log. */
export interface LiveCopy {
  /** How far it has got. */
  readonly position: number;
  /** Takes in all that is known by now. No two calls overlap. */
  advance(): Promise<void>;
}

/** Where the event log ended when the follower looked. Its looks are numbered, from 1. */
export type Look = EventsHead & { look: number };

export type Reading = UserHistory & Look & { erasures: number };

const nobody: UserHistory = { userId: "", events: [], attributes: null, erasedIn: 0 };

export class Follower implements LiveCopy {
  state: ShopState = "loading";
  latest: Look = { look: 0, epoch: "", lastEventNumber: 0, lastEventChange: 0 };
  readonly stats = { reloads: 0, lagVersions: 0, currentAtMs: performance.now() };
  private readonly divergence = new AbortController();
  /** Aborted on entering that state. */
  readonly diverged = this.divergence.signal;
  /** The last in which the copy was found to be the database's. */
  private epoch?: string;
  private readonly advancing = new Map<LiveCopy, Promise<void>>();
  // A batch is read after all of its requests have started, so each sees every earlier write.
  private readonly readings = batchLoader<string, Reading>((ids) => this.readBatch(ids));

  constructor(
    private readonly db: Database,
    private readonly catalog: LiveCatalog,
  ) {
    setMaxListeners(0, this.diverged);
    db.commits.on("items", this.takeEdits);
  }

  /** The catalog's version, or -1 while it is not whole. */
  get position(): number {
    return this.state === "loading" ? -1 : this.catalog.constraints.version;
  }

  /** Brings the catalog up to date, and reads the user's history in the same round trip. */
  read(userId = ""): Promise<Reading> {
    return this.readings.load(userId);
  }

  /** All who wait for one copy share its steps. */
  async catchUp(copy: LiveCopy, position: number): Promise<void> {
    while (copy.position < position) {
      const step =
        this.advancing.get(copy) ?? copy.advance().finally(() => this.advancing.delete(copy));
      this.advancing.set(copy, step);
      await step;
    }
  }

  /** Waits until the catalog is whole, and at least at this version. */
  async reach(catalogVersion = 0): Promise<void> {
    this.diverged.throwIfAborted();
    await this.catchUp(this, catalogVersion);
  }

  async advance(): Promise<void> {
    const [since, { stamp }] = [this.position, this.catalog];
    const changes = since < 0 ? undefined : await readChanges(this.db, since);
    if (!changes) return this.reload(since < 0 ? undefined : since);
    if (changes.follows !== stamp) this.diverge();
    this.applyAfter(since, changes);
  }

  stop(): void {
    this.db.commits.off("items", this.takeEdits);
  }

  /** Takes a write of this process from its writer, which spares reading it back. */
  private readonly takeEdits = ({ since, ...edits }: ItemEdits): void => {
    const { activeModelId } = this.catalog;
    this.applyAfter(since, { ...edits, activeModelId, sets: [], deletedSetIds: [] });
  };

  /** Changes fit only the version that they follow. At any other, `advance` reads what is missing. */
  private applyAfter(since: number, changes: CatalogChanges): void {
    if (this.position === since && this.catalog.stamp === changes.follows)
      this.catalog.apply(changes);
  }

  private async readBatch(userIds: readonly string[]): Promise<Reading[]> {
    const [version, { stamp }, startMs] = [this.position, this.catalog, performance.now()];
    const distinct = [...new Set(userIds)].filter(Boolean);
    const { catalogVersion, knownStamp, users, ...head } = await readHistories(
      this.db,
      distinct,
      version,
    );
    if (knownStamp === stamp && version >= 0) this.epoch = head.epoch;
    else if (version > catalogVersion || (version >= 0 && knownStamp !== null)) this.diverge();
    this.stats.lagVersions = Math.max(0, catalogVersion - this.catalog.constraints.version);
    await this.reach(catalogVersion);
    this.stats.currentAtMs = startMs;
    const latest = { ...head, look: this.latest.look + 1 };
    this.latest = latest;
    const byId = new Map(distinct.map((id, at) => [id, users[at]]));
    return userIds.map((id) => ({ ...(byId.get(id) ?? nobody), ...latest }));
  }

  /** At the start, and when the copy is too far behind to take in the changes at once. */
  private async reload(knownVersion?: number): Promise<void> {
    if (this.catalog.constraints.version > 0) this.stats.reloads++;
    this.enter("loading");
    this.epoch ??= this.catalog.start?.epoch ?? (await readEpoch(this.db));
    await this.catalog.readWhole(this.db, knownVersion);
    // With no log to compare, only an unchanged epoch shows that nothing was lost.
    if ((await readEpoch(this.db)) !== this.epoch) this.diverge();
    this.enter("serving");
  }

  private diverge(): never {
    this.state = "diverged";
    this.divergence.abort(
      new UnavailableError(
        "The database has gone back to an earlier state, as after a restore or a failover, and the shop must be read anew. Try again.",
      ),
    );
    throw this.diverged.reason;
  }

  private enter(state: ShopState): void {
    if (this.state !== "diverged") this.state = state;
  }
}
