// This process's copy of the catalog: items, sets, settings, and which model is active.

import { EventEmitter } from "node:events";
import { Constraints } from "../constraints/constraints.js";
import { type CatalogChanges, readCatalog } from "../store/catalog/changes.js";
import type { LiveItem } from "../store/catalog/item-types.js";
import { readEpoch } from "../store/database/change-log.js";
import type { Database } from "../store/database/database.js";
import { type CatalogStart, readCheckpoint, writeCheckpoint } from "./catalog-checkpoint.js";
import { liveConfigOf } from "./live-config.js";

export class LiveCatalog {
  readonly constraints: Constraints;
  /** That of `constraints.version`. */
  stamp = "";
  activeModelId: string | null = null;
  config = liveConfigOf({});
  /** Tells of the constraint sets whose definitions have changed. */
  readonly news = new EventEmitter<{ sets: [ids: string[]] }>().setMaxListeners(0);
  /** The last version at which an item's words changed. */
  rewordedVersion: number;
  /** Until the first whole read: the version and the epoch of the checkpoint that its items are from. */
  start?: Pick<CatalogStart, "version" | "epoch">;

  private constructor({ limits, clock }: Database, start?: CatalogStart) {
    this.constraints = new Constraints(limits, clock, start);
    this.start = start && { version: start.version, epoch: start.epoch };
    this.rewordedVersion = start?.rewordedVersion ?? 0;
  }

  /** It has a checkpoint's items, if there is one. Call `readWhole` before any use. */
  static async open(db: Database): Promise<LiveCatalog> {
    return new LiveCatalog(db, await readCheckpoint(db));
  }

  /** In place, so that memory does not double and all that is built on this copy follows. */
  async readWhole(db: Database, knownVersion = this.start?.version): Promise<void> {
    const takeItems = (page: LiveItem[]): void => {
      this.noteRewording(page);
      this.constraints.putItems(page);
    };
    const changes = await readCatalog(db, takeItems, knownVersion);
    this.start = undefined;
    const kept = new Set(changes.sets.map(({ id }) => id));
    const deletedSetIds = [...this.constraints.sets.byId.keys()].filter((id) => !kept.has(id));
    this.apply({ ...changes, deletedSetIds });
  }

  apply(changes: CatalogChanges): void {
    this.noteRewording(changes.items);
    this.constraints.apply(changes);
    this.stamp = changes.stamp;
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

/** The catalog as it is now, for a command that does not go on to follow it. */
export async function readConstraints(db: Database): Promise<Constraints> {
  const catalog = await LiveCatalog.open(db);
  await catalog.readWhole(db);
  return catalog.constraints;
}

/** Fills the checkpoint that was claimed under this ID. It takes a copy of its own, which nothing changes meanwhile. */
export async function makeCheckpoint(db: Database, id: number): Promise<void> {
  const epoch = await readEpoch(db);
  const catalog = await LiveCatalog.open(db);
  await catalog.readWhole(db);
  // A failover in between may have mixed two histories. Any later one shows in the stamp.
  if ((await readEpoch(db)) !== epoch) return;
  const { constraints, stamp, rewordedVersion } = catalog;
  await writeCheckpoint(db, constraints, {
    id,
    version: constraints.version,
    stamp,
    rewordedVersion,
  });
}
