// This process's copy of the catalog. It follows the change log, and is never behind a request.

import { EventEmitter } from "node:events";
import { Constraints } from "../constraints/constraints.js";
import { UnavailableError } from "../errors.js";
import { type CatalogChanges, readCatalog, readChanges } from "../store/catalog/changes.js";
import type { ItemEdits, LiveItem } from "../store/catalog/item-types.js";
import type { Database } from "../store/database/database.js";
import { readHistories, type UserHistory } from "../store/events/histories.js";
import type { EventsHead } from "../store/events/log.js";
import { batchLoader } from "./batching.js";
import { liveConfigOf } from "./live-config.js";

export type Reading = UserHistory & EventsHead & { erasures: number };

const nobody: UserHistory = { userId: "", events: [], attributes: null, erasedIn: 0 };

export class LiveCatalog {
  readonly constraints: Constraints;
  activeModelId: string | null = null;
  config = liveConfigOf({});
  /** Tells of the constraint sets whose definitions have changed. */
  readonly news = new EventEmitter<{ sets: [ids: string[]] }>().setMaxListeners(0);
  /** The last version at which an item's words changed. */
  rewordedVersion = 0;
  /** While this is true, the items are newer than the sets, and no list may be made. */
  isHalfLoaded = false;
  /** Set for good if the database turns out to have lost writes that this copy holds. */
  divergence?: UnavailableError;
  readonly stats = { reloads: 0, lagVersions: 0, currentAtMs: performance.now() };
  private catchingUp?: Promise<void>;
  // A batch is read after all of its requests have started, so each sees every earlier write.
  private readonly readings = batchLoader<string, Reading>((ids) => this.readBatch(ids));

  private constructor(private readonly db: Database) {
    this.constraints = new Constraints(db.limits, db.clock);
  }

  static async load(db: Database): Promise<LiveCatalog> {
    const live = new LiveCatalog(db);
    await live.reload();
    db.commits.on("items", (edits) => live.takeEdits(edits));
    return live;
  }

  /** Brings the copy up to date, and reads the user's history in the same round trip. */
  read(userId = ""): Promise<Reading> {
    return this.readings.load(userId);
  }

  async catchUp(version: number): Promise<void> {
    while (this.constraints.version < version || this.isHalfLoaded) {
      const since = this.constraints.version;
      this.catchingUp ??= (
        this.isHalfLoaded ? Promise.resolve(undefined) : readChanges(this.db, since)
      )
        .then((changes) => (changes ? this.applyAfter(since, changes) : this.reload()))
        .finally(() => {
          this.catchingUp = undefined;
        });
      await this.catchingUp;
    }
  }

  /** Takes a committed write from its writer, which spares reading it back. */
  private takeEdits({ since, ...edits }: ItemEdits): void {
    const { activeModelId } = this;
    this.applyAfter(since, { ...edits, activeModelId, sets: [], deletedSetIds: [] });
  }

  private async readBatch(userIds: readonly string[]): Promise<Reading[]> {
    const [{ version }, startMs] = [this.constraints, performance.now()];
    const distinct = [...new Set(userIds)].filter(Boolean);
    const { catalogVersion, users, ...head } = await readHistories(this.db, distinct);
    if (catalogVersion < version) {
      this.divergence ??= new UnavailableError(
        "The database has gone back to an earlier state, as after a restore or a failover. This server must be restarted.",
      );
    }
    if (this.divergence) throw this.divergence;
    this.stats.lagVersions = Math.max(0, catalogVersion - this.constraints.version);
    await this.catchUp(catalogVersion);
    this.stats.currentAtMs = startMs;
    const byId = new Map(distinct.map((id, at) => [id, users[at]]));
    return userIds.map((id) => ({ ...(byId.get(id) ?? nobody), ...head }));
  }

  /** In place, so that memory does not double and all that is built on this copy follows. */
  private async reload(): Promise<void> {
    this.isHalfLoaded = true;
    const changes = await readCatalog(this.db, (page) => {
      this.noteRewording(page);
      this.constraints.putItems(page);
    });
    const kept = new Set(changes.sets.map(({ id }) => id));
    const deletedSetIds = [...this.constraints.sets.byId.keys()].filter((id) => !kept.has(id));
    if (this.constraints.version > 0) this.stats.reloads++;
    this.apply({ ...changes, deletedSetIds });
    this.isHalfLoaded = false;
  }

  /** Changes fit only the version that they follow. At any other, `catchUp` reads what is missing. */
  private applyAfter(since: number, changes: CatalogChanges): void {
    if (this.constraints.version === since && !this.isHalfLoaded) this.apply(changes);
  }

  private apply(changes: CatalogChanges): void {
    this.noteRewording(changes.items);
    this.constraints.apply(changes);
    this.activeModelId = changes.activeModelId;
    if (changes.config) this.config = liveConfigOf(changes.config, this.config);
    const setIds = [...changes.sets.map(({ id }) => id), ...changes.deletedSetIds];
    if (setIds.length > 0) this.news.emit("sets", setIds);
  }

  private noteRewording(items: LiveItem[]): void {
    for (const { contentVersion } of items) {
      this.rewordedVersion = Math.max(this.rewordedVersion, contentVersion);
    }
  }
}
