// The models that this process has in memory, each kept in step with the catalog's words.

import { LRUCache } from "lru-cache";
import { Bitmap } from "../engine/bitmap.js";
import { sumOfStats, type TrieCacheStats } from "../engine/live-tries.js";
import { type RankingThreads, startRanking } from "../models/threads/model-threads.js";
import { contentsOf } from "../store/catalog/item-vectors.js";
import { scanRewordedItems } from "../store/catalog/items.js";
import type { Database } from "../store/database/database.js";
import { type Model, readModelBytes, requireModel } from "../store/models/models.js";
import { indicesBelow } from "../tensor/matrix.js";
import type { LiveCatalog } from "./live-catalog.js";
import { rankLoader } from "./rank-batches.js";

export interface ModelSource {
  record: Model;
  bytes: Uint8Array;
}

export class LoadedModel {
  readonly rankings: ReturnType<typeof rankLoader>;
  private followedVersion: number;
  /** In the journal of the catalog's items. Below zero nothing has been read. */
  private followedPosition = -1;
  /** The items that the model has been told are not listed. */
  private readonly removed = new Bitmap();
  private following?: Promise<void>;

  constructor(
    readonly record: Model,
    readonly threads: RankingThreads,
    private readonly db: Database,
    private readonly live: LiveCatalog,
  ) {
    this.rankings = rankLoader(threads);
    this.followedVersion = Number(record.catalogVersion);
  }

  /**
   * Gives codes to the items that are new or edited since the training, and takes out those that
   * are gone. Codes follow from the stored tokenizer alone, so every process arrives at the same ones.
   */
  async follow(): Promise<void> {
    const { rewordedVersion, constraints } = this.live;
    const { position } = constraints.items;
    while (this.followedVersion < rewordedVersion || this.followedPosition < position) {
      this.following ??= this.takeChanges().finally(() => {
        this.following = undefined;
      });
      await this.following;
    }
  }

  private async takeChanges(): Promise<void> {
    const { rewordedVersion, constraints } = this.live;
    const { version, items } = constraints;
    const { position } = items;
    const touched = items.touchedSince(this.followedPosition) ?? indicesBelow(items.parents.length);
    const isGone = (item: number): boolean => !items.listed.has(item) && !this.removed.has(item);
    const gone = [...touched.filter(isGone)];
    // Removals go first: the database may be ahead, and have one of these items back already.
    if (gone.length > 0) await this.threads.ranker.removeItems(gone);
    for (const item of gone) this.removed.add(item);
    if (this.followedVersion < rewordedVersion) {
      await this.encodeReworded();
      this.followedVersion = version;
    }
    this.followedPosition = position;
  }

  private async encodeReworded(): Promise<void> {
    for await (const page of scanRewordedItems(this.db, this.followedVersion)) {
      const contents = await contentsOf(this.db, page);
      const items = page.map(({ number }, at) => ({ item: number, content: contents[at] }));
      for (const { item } of items) this.removed.remove(item);
      await this.threads.ranker.updateItems(items);
    }
  }
}

interface Slot {
  loading: Promise<LoadedModel>;
  loaded?: LoadedModel;
  /** The work in flight, which a model outlives even after it has left the cache. */
  uses: Set<Promise<unknown>>;
}

export class LoadedModels {
  private readonly retiring = new Set<Promise<void>>();
  private readonly slots: LRUCache<string, Slot>;

  /** `unsaved` is a model that is not in the database, such as one under evaluation. */
  constructor(
    private readonly db: Database,
    private readonly live: LiveCatalog,
    private readonly unsaved?: ModelSource,
  ) {
    this.slots = new LRUCache({
      max: db.limits.loadedModels,
      dispose: (slot) => track(this.retiring, retire(slot)),
    });
  }

  /** With no ID it takes the active model, and `work` gets undefined if there is none. */
  async use<Result>(
    wantedId: string | null | undefined,
    work: (model: LoadedModel | undefined) => Promise<Result>,
  ): Promise<Result> {
    const id = wantedId ?? this.live.activeModelId;
    if (id === null) return work(undefined);
    // Looked up first, so that an unknown ID cannot push a loaded model out.
    const record = this.slots.has(id) ? undefined : await this.find(id);
    const slot = this.slots.get(id) ?? this.open(record as Model);
    return track(slot.uses, slot.loading.then(work));
  }

  get loadedIds(): string[] {
    return [...this.slots.keys()].filter((id) => id !== this.unsaved?.record.id);
  }

  /** Of those that have finished loading. */
  async trieCacheStats(): Promise<TrieCacheStats> {
    const asked = [...this.slots.values()].map(
      ({ loaded }) => loaded?.threads.trieCacheStats().catch(() => []) ?? [],
    );
    return sumOfStats((await Promise.all(asked)).flat());
  }

  unload(id: string): void {
    this.slots.delete(id);
  }

  async close(): Promise<void> {
    this.slots.clear();
    await Promise.all(this.retiring);
  }

  private async find(id: string): Promise<Model> {
    return id === this.unsaved?.record.id ? this.unsaved.record : requireModel(this.db, id);
  }

  private open(record: Model): Slot {
    const slot: Slot = { loading: this.load(record), uses: new Set() };
    // Counts as a use, so the active model is never the one that makes room.
    this.slots.get(this.live.activeModelId ?? "");
    this.slots.set(record.id, slot);
    // After a failed load, or a thread's death, the next request loads it afresh.
    const forget = (): void => {
      if (this.slots.peek(record.id) === slot) this.slots.delete(record.id);
    };
    const untilExit = (loaded: LoadedModel): Promise<void> => {
      slot.loaded = loaded;
      return loaded.threads.exited;
    };
    slot.loading.then(untilExit).then(forget, forget);
    return slot;
  }

  private async load(record: Model): Promise<LoadedModel> {
    const { db, unsaved } = this;
    const bytes = record === unsaved?.record ? unsaved.bytes : await readModelBytes(db, record);
    const threads = await startRanking(bytes, db.limits.rankingThreads, {
      trieCacheBytes: db.limits.trieCacheBytes,
    });
    return new LoadedModel(record, threads, db, this.live);
  }
}

async function retire({ loading, uses }: Slot): Promise<void> {
  await Promise.allSettled(uses);
  const model = await loading.catch(() => undefined);
  await model?.threads.stop();
}

function track<Result>(pending: Set<Promise<unknown>>, work: Promise<Result>): Promise<Result> {
  const forget = (): boolean => pending.delete(work);
  pending.add(work);
  work.then(forget, forget);
  return work;
}
