// The models that this process has in memory, each kept in step with the catalog's words.

import { LRUCache } from "lru-cache";
import { Bitmap } from "../engine/bitmap.js";
import { sumOfStats, type TrieCacheStats } from "../engine/live-tries.js";
import { UnavailableError } from "../errors.js";
import type { ModelBytes } from "../models/model-file.js";
import { contentsOf } from "../store/catalog/item-vectors.js";
import { scanRewordedItems } from "../store/catalog/items.js";
import type { Database } from "../store/database/database.js";
import { type Model, readModelBytes, requireModel } from "../store/models/models.js";
import { indicesBelow } from "../tensor/matrix.js";
import type { Follower, LiveCopy } from "./follower.js";
import type { LiveCatalog } from "./live-catalog.js";
import { ModelClient } from "./model-client.js";

export interface ModelSource {
  record: Model;
  bytes: ModelBytes;
}

/** Its position is a catalog version. */
export class LoadedModel implements LiveCopy {
  position = -1;
  /** The catalog version up to which it knows every item's words. */
  private wordsVersion: number;
  /** How far it has read the journal of the catalog's items. */
  private journalPosition = -1;
  /** The items that the model has been told are deleted, or have become variants. */
  private readonly removed = new Bitmap();

  constructor(
    readonly record: Model,
    readonly client: ModelClient,
    private readonly db: Database,
    private readonly catalog: LiveCatalog,
    private readonly follower: Follower,
  ) {
    this.wordsVersion = Number(record.catalogVersion);
  }

  /**
   * Gives codes to the items that are new or edited since the training, and takes out those that
   * are gone. Codes follow from the stored tokenizer alone, so every process arrives at the same ones.
   */
  follow(): Promise<void> {
    return this.follower.catchUp(this, this.catalog.constraints.version);
  }

  async advance(): Promise<void> {
    const { rewordedVersion, constraints } = this.catalog;
    const { version, items } = constraints;
    const { position } = items;
    const touched = items.touchedSince(this.journalPosition) ?? indicesBelow(items.parents.length);
    const isGone = (item: number): boolean => !items.roots.has(item) && !this.removed.has(item);
    const removed = [...touched.filter(isGone)];
    // Removals go first: the database may be ahead, and have one of these items back already.
    if (removed.length > 0) await this.client.update({ reworded: [], removed });
    for (const item of removed) this.removed.add(item);
    if (this.wordsVersion < rewordedVersion) {
      await this.encodeReworded();
      this.wordsVersion = version;
    }
    [this.position, this.journalPosition] = [version, position];
  }

  private async encodeReworded(): Promise<void> {
    for await (const page of scanRewordedItems(this.db, this.wordsVersion)) {
      const contents = await contentsOf(this.db, page);
      const items = page.map(({ number }, at) => ({ item: number, content: contents[at] }));
      for (const { item } of items) this.removed.remove(item);
      await this.client.update({ reworded: items, removed: [] });
    }
  }
}

/** A model on its way into its threads. That needs no catalog, so a server begins with it. */
export interface ModelStart {
  record: Model;
  /** After this, the rest is up to the model's own threads. It never fails: `client` does. */
  read: Promise<unknown>;
  client: Promise<ModelClient>;
}

export function startModel(db: Database, record: Model, known?: ModelBytes): ModelStart {
  const { rankingThreads, trieCacheBytes } = db.limits;
  const bytes = known ?? readModelBytes(db, record);
  const client = ModelClient.start(bytes, rankingThreads, { trieCacheBytes });
  // Its failure may come before anyone waits for it.
  client.catch(() => {});
  return { record, read: Promise.allSettled([bytes]), client };
}

interface Slot {
  loading: Promise<LoadedModel>;
  loaded?: LoadedModel;
  /** The work in flight, which a model outlives even after it has left the cache. */
  uses: Set<Promise<unknown>>;
}

export class LoadedModels {
  private readonly retiring = new Set<Promise<void>>();
  private isClosed = false;
  private readonly slots: LRUCache<string, Slot>;

  constructor(
    private readonly db: Database,
    private readonly catalog: LiveCatalog,
    private readonly follower: Follower,
    private readonly unsaved?: ModelSource,
  ) {
    this.slots = new LRUCache({
      max: db.limits.loadedModels,
      dispose: (slot) => track(this.retiring, retire(slot)),
    });
  }

  /** With no ID it takes the active model, and `work` gets undefined if there is none. */
  use<Result>(
    id: string | null | undefined,
    work: (model: LoadedModel | undefined) => Promise<Result>,
  ): Promise<Result> {
    return this.useOrNone(id ?? this.catalog.activeModelId, work);
  }

  /** The model stays loaded until `work` is done. */
  async useOrNone<Result>(
    id: string | null,
    work: (model: LoadedModel | undefined) => Promise<Result>,
  ): Promise<Result> {
    if (id === null) return work(undefined);
    // Looked up first, so that an unknown ID cannot push a loaded model out.
    const record = this.slots.has(id) ? undefined : await this.find(id);
    const slot = this.slots.get(id) ?? this.open(record as Model);
    return track(slot.uses, slot.loading.then(work));
  }

  /** Takes over a model that has been started. */
  keep({ record, client }: ModelStart): Slot {
    const { db, catalog, follower } = this;
    const loading = client.then((ready) => new LoadedModel(record, ready, db, catalog, follower));
    const slot: Slot = { loading, uses: new Set() };
    // Counts as a use, so the active model is never the one that makes room.
    this.slots.get(this.catalog.activeModelId ?? "");
    this.slots.set(record.id, slot);
    // After a failed load, or a thread's death, the next request loads it afresh.
    const forget = (): void => {
      if (this.slots.peek(record.id) === slot) this.slots.delete(record.id);
    };
    const untilExit = (loaded: LoadedModel): Promise<void> => {
      slot.loaded = loaded;
      return loaded.client.threads.exited;
    };
    slot.loading.then(untilExit).then(forget, forget);
    return slot;
  }

  get loadedIds(): string[] {
    return [...this.slots.keys()].filter((id) => id !== this.unsaved?.record.id);
  }

  /** Of those that have finished loading. */
  async trieCacheStats(): Promise<TrieCacheStats> {
    const asked = [...this.slots.values()].map(
      ({ loaded }) => loaded?.client.threads.trieCacheStats().catch(() => []) ?? [],
    );
    return sumOfStats((await Promise.all(asked)).flat());
  }

  unload(id: string): void {
    this.slots.delete(id);
  }

  async close(): Promise<void> {
    this.isClosed = true;
    this.slots.clear();
    await Promise.all(this.retiring);
  }

  private async find(id: string): Promise<Model> {
    return id === this.unsaved?.record.id ? this.unsaved.record : requireModel(this.db, id);
  }

  private open(record: Model): Slot {
    // Nobody would stop its threads.
    if (this.isClosed) throw new UnavailableError("The shop is being closed. Try again.");
    const { db, unsaved } = this;
    return this.keep(
      startModel(db, record, record === unsaved?.record ? unsaved.bytes : undefined),
    );
  }
}

async function retire({ loading, uses }: Slot): Promise<void> {
  await Promise.allSettled(uses);
  const model = await loading.catch(() => undefined);
  await model?.client.threads.stop();
}

function track<Result>(pending: Set<Promise<unknown>>, work: Promise<Result>): Promise<Result> {
  const forget = (): boolean => pending.delete(work);
  pending.add(work);
  work.then(forget, forget);
  return work;
}
