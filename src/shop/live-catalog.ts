// This process's copy of the catalog: items, sets, settings, and which model is active.

import { EventEmitter } from "node:events";
import { Constraints } from "../constraints/constraints.js";
import { type CatalogChanges, readCatalog } from "../store/catalog/changes.js";
import type { LiveItem } from "../store/catalog/item-types.js";
import type { Database } from "../store/database/database.js";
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
  rewordedVersion = 0;

  constructor({ limits, clock }: Database) {
    this.constraints = new Constraints(limits, clock);
  }

  /** In place, so that memory does not double and all that is built on this copy follows. */
  async readWhole(db: Database): Promise<void> {
    const changes = await readCatalog(db, (page) => {
      this.noteRewording(page);
      this.constraints.putItems(page);
    });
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
  const catalog = new LiveCatalog(db);
  await catalog.readWhole(db);
  return catalog.constraints;
}
