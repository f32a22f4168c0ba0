// One request's way from its arguments to a ranked page.

import type { Database } from "../catalog/database.js";
import { findItemsByNumber, type Item } from "../catalog/items.js";
import { readSigningSecret } from "../catalog/keys.js";
import type { Model } from "../catalog/models.js";
import { fixedSize } from "../engine/bitmap.js";
import { checkLimit } from "../limits.js";
import type { Entry, RankQuery } from "../models/ranker.js";
import { batchLoader } from "./batching.js";
import { findInfluences, type Influence } from "./because.js";
import { FeedCursors } from "./cursor.js";
import { EventDetails } from "./event-details.js";
import { type FeedState, feedState } from "./feed-state.js";
import { LiveCatalog, type Reading } from "./live-catalog.js";
import { type LoadedModel, LoadedModels, type ModelSource } from "./loaded-models.js";
import { Popularity } from "./popularity.js";
import type { BatchRanking, RankTask } from "./rank-batches.js";
import { checkFirst, type PageRequest, rankOptionsOf } from "./request.js";
import { TitleSearch } from "./title-search.js";

export interface Page {
  /** The model's, and after them any that are by popularity. */
  entries: Entry[];
  /** Missing if no model was asked. */
  ranking?: BatchRanking & Pick<RankTask, "query" | "options"> & { model: Model };
  /** How many items the earlier pages held. */
  offset: number;
  eligibleCount: number;
  hasNextPage: boolean;
  catalogVersion: number;
  cursorAt(index: number): string;
}

export type Stage = "history" | "filter" | "rank" | "load";

export interface ServedPage extends Page {
  items: Item[];
  stagesMs: Record<Stage, number>;
}

/** Gives each stage the time since the one before it ended. */
class Stopwatch {
  readonly stagesMs: Record<Stage, number> = { history: 0, filter: 0, rank: 0, load: 0 };
  private lastMs = performance.now();

  lap(stage: Stage): void {
    const nowMs = performance.now();
    this.stagesMs[stage] += nowMs - this.lastMs;
    this.lastMs = nowMs;
  }
}

export interface RecommenderOptions {
  /** The time that NOW stands for, in milliseconds since 1970. */
  clock?: () => number;
  unsaved?: ModelSource;
  /** False lifts enforced sets and blocks, which only an evaluation may want. */
  isEnforced?: boolean;
}

export class Recommender {
  readonly items = batchLoader<number, Item | undefined>((numbers) => this.loadItems(numbers));
  readonly titles: TitleSearch;
  private readonly popularity: Popularity;
  private readonly eventDetails: EventDetails;

  private constructor(
    private readonly db: Database,
    readonly live: LiveCatalog,
    readonly models: LoadedModels,
    private readonly signingSecret: string,
    private readonly isEnforced?: boolean,
  ) {
    this.eventDetails = new EventDetails(db, live.constraints.items);
    this.titles = new TitleSearch(live.constraints);
    this.popularity = new Popularity(live.constraints.items);
  }

  static async open(db: Database, options: RecommenderOptions = {}): Promise<Recommender> {
    const live = await LiveCatalog.load(db, options.clock);
    const models = new LoadedModels(db, live, options.unsaved);
    return new Recommender(db, live, models, await readSigningSecret(db), options.isEnforced);
  }

  /** Loads what the first requests would otherwise wait for, with this model or the active one. */
  async warmUp(model?: string): Promise<void> {
    await this.rank({ first: 1 });
    const [item] = this.live.constraints.items.listed;
    const recentItemIds = item === undefined ? [] : [this.live.constraints.items.idOf(item)];
    await this.rank({ first: 1, recentItemIds, options: { model, strategy: "BEAM" } });
  }

  /** Takes in a write of this process at once, so that the next request does not have to. */
  async follow(catalogVersion: number): Promise<void> {
    await this.live.catchUp(catalogVersion);
    await this.models.use(undefined, async (model) => model?.follow());
  }

  /** A page with its items. One that is deleted meanwhile is replaced, by ranking again. */
  recommend(request: PageRequest): Promise<ServedPage> {
    const watch = new Stopwatch();
    return this.withModel(request, async (first, model) => {
      for (let reading = first; ; reading = await this.live.read(request.userId ?? undefined)) {
        watch.lap("history");
        const page = await this.page(request, reading, model, watch);
        watch.lap("rank");
        const items = await Promise.all(page.entries.map(({ item }) => this.items.load(item)));
        watch.lap("load");
        const isListed = (item?: Item): item is Item => item?.parentNumber === null;
        if (items.every(isListed)) return { ...page, items, stagesMs: watch.stagesMs };
      }
    });
  }

  rank(request: PageRequest): Promise<Page> {
    return this.withModel(request, (reading, model) => this.page(request, reading, model));
  }

  /** For each of the model's entries. */
  async influences({ ranking }: Page): Promise<Influence[][]> {
    if (!ranking) return [];
    const items = ranking.entries.map(({ item }) => item);
    return this.models.use(ranking.model.id, async (loaded) => {
      const model = loaded as LoadedModel;
      await model.follow();
      return findInfluences(model.threads, items, ranking.query, ranking.options);
    });
  }

  close(): Promise<void> {
    return this.models.close();
  }

  private async withModel<Result>(
    request: PageRequest,
    work: (reading: Reading, model?: LoadedModel) => Promise<Result>,
  ): Promise<Result> {
    checkFirst(request.first, this.db.limits);
    const reading = await this.live.read(request.userId ?? undefined);
    return this.models.use(request.options?.model, (model) => work(reading, model));
  }

  private async page(
    request: PageRequest,
    reading: Reading,
    model?: LoadedModel,
    watch?: Stopwatch,
  ): Promise<Page> {
    const { db, live } = this;
    const cursors = new FeedCursors(this.signingSecret, request);
    const shown = request.after == null ? [] : cursors.read(request.after);
    checkLimit("The next item's rank", shown.length + 1, db.limits, "feedDepth");
    const room = db.limits.feedDepth - shown.length;
    const options = rankOptionsOf(request, Math.min(request.first, room), db.limits);

    while (live.isHalfLoaded) await live.catchUp(0);
    // No await from here to the counts, so all of them come from one version of the catalog.
    const state = feedState(live.constraints, request, reading, db.limits, this.isEnforced);
    const { filter, history, seen, excluded } = state;
    const eligible = live.constraints.eligible(filter);
    const masked = new Set([...seen, ...excluded].filter((item) => eligible.items.has(item)));
    const total = fixedSize(eligible.items);
    const eligibleCount = total - masked.size;
    for (const item of shown) if (eligible.items.has(item)) masked.add(item);
    const left = total - masked.size;

    const size = Math.min(options.count, left);
    watch?.lap("filter");

    let ranking: Page["ranking"];
    if (model && history.length > 0 && size > 0) {
      await model.follow();
      const details = await this.detailsOf(request, state, model.threads.detailCount);
      const query = { history, details, masked: [...masked] };
      const task = { eligible, options, query, isAbandoned: request.isAbandoned };
      ranking = { ...(await model.rankings.load(task)), query, options, model: model.record };
    }
    const entries = [...(ranking?.entries ?? [])];
    // A model leaves out only what it cannot score, such as an item that it has no codes for.
    if (entries.length < size) {
      await this.popularity.follow(db, reading);
      for (const { item } of entries) masked.add(item);
      entries.push(...this.popularity.best(eligible.items, masked, size - entries.length));
    }
    return {
      entries,
      ranking,
      offset: shown.length,
      eligibleCount,
      hasNextPage: entries.length < Math.min(left, room),
      catalogVersion: eligible.catalogVersion,
      cursorAt: (index) =>
        cursors.write([...shown, ...entries.slice(0, index + 1).map(({ item }) => item)]),
    };
  }

  private async detailsOf(
    { userId, recentDetails }: PageRequest,
    { history, recentCount }: FeedState,
    count: number,
  ): Promise<RankQuery["details"]> {
    if (count === 0) return undefined;
    const stored = history.slice(0, history.length - recentCount);
    if (userId == null || stored.length === 0) return recentDetails;
    return [
      ...(await this.eventDetails.of(userId, stored, count)),
      ...Array(Math.min(recentCount, count)),
    ];
  }

  private async loadItems(numbers: readonly number[]): Promise<(Item | undefined)[]> {
    const items = await findItemsByNumber(this.db, [...new Set(numbers)]);
    const byNumber = new Map(items.map((item) => [item.number, item]));
    return numbers.map((number) => byNumber.get(number));
  }
}
