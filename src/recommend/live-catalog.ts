// This process's copy of the catalog. It follows the change log, and is never behind a request.

import {
  type CatalogChanges,
  type LiveItem,
  readCatalog,
  readChanges,
} from "../catalog/changes.js";
import type { Database } from "../catalog/database.js";
import { type EventsHead, readHistories, type UserHistory } from "../catalog/histories.js";
import type { ItemEdits } from "../catalog/upsert-group.js";
import { Constraints } from "../constraints/constraints.js";
import { batchLoader } from "./batching.js";

export type Reading = UserHistory & EventsHead;

export class LiveCatalog {
  readonly constraints: Constraints;
  activeModelId: string | null = null;
  /** The last version at which an item's words changed. */
  rewordedVersion = 0;
  private catchingUp?: Promise<void>;
  // A batch is read after all of its requests have started, so each sees every earlier write.
  private readonly readings = batchLoader<string, Reading>((ids) => this.readBatch(ids));

  private constructor(
    private readonly db: Database,
    clock?: () => number,
  ) {
    this.constraints = new Constraints(db.limits, clock);
  }

  static async load(db: Database, clock?: () => number): Promise<LiveCatalog> {
    const live = new LiveCatalog(db, clock);
    const changes = await readCatalog(db, (page) => {
      live.noteRewording(page);
      live.constraints.putItems(page);
    });
    live.apply(changes);
    return live;
  }

  /** Brings the copy up to date, and reads the user's history in the same round trip. */
  read(userId = ""): Promise<Reading> {
    return this.readings.load(userId);
  }

  async catchUp(version: number): Promise<void> {
    while (this.constraints.version < version) {
      const since = this.constraints.version;
      this.catchingUp ??= readChanges(this.db, since)
        .then((changes) => this.applyAfter(since, changes))
        .finally(() => {
          this.catchingUp = undefined;
        });
      await this.catchingUp;
    }
  }

  /** Takes a committed write from its writer, which spares reading it back. */
  takeEdits({ since, ...edits }: ItemEdits): void {
    const { activeModelId } = this;
    this.applyAfter(since, { ...edits, activeModelId, sets: [], deletedSetIds: [] });
  }

  private async readBatch(userIds: readonly string[]): Promise<Reading[]> {
    const { catalogVersion, users, ...head } = await readHistories(this.db, userIds);
    await this.catchUp(catalogVersion);
    return users.map((user) => ({ ...user, ...head }));
  }

  /** Changes fit only the version that they follow. At any other, `catchUp` reads what is missing. */
  private applyAfter(since: number, changes: CatalogChanges): void {
    if (this.constraints.version === since) this.apply(changes);
  }

  private apply(changes: CatalogChanges): void {
    this.noteRewording(changes.items);
    this.constraints.apply(changes);
    this.activeModelId = changes.activeModelId;
  }

  private noteRewording(items: LiveItem[]): void {
    for (const { contentVersion } of items) {
      this.rewordedVersion = Math.max(this.rewordedVersion, contentVersion);
    }
  }
}
