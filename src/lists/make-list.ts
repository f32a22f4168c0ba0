// One request's way from its arguments to a ranked page.

import { fixedSize } from "../engine/bitmap.js";
import type { TraceLevel } from "../engine/trace.js";
import { checkLimit } from "../limits.js";
import { batchLoader } from "../shop/batching.js";
import { LiveCatalog, type Reading } from "../shop/live-catalog.js";
import { EventFollower } from "../shop/live-events.js";
import { type LoadedModel, LoadedModels, type ModelSource } from "../shop/loaded-models.js";
import { Popularity } from "../shop/popularity.js";
import type { BatchRanking, RankTask } from "../shop/rank-batches.js";
import { TitleSearch } from "../shop/title-search.js";
import type { Item } from "../store/catalog/item-types.js";
import { findItemsByNumber } from "../store/catalog/items.js";
import { readSigningSecret } from "../store/config/keys.js";
import type { Database } from "../store/database/database.js";
import type { Model } from "../store/models/models.js";
import { findInfluences, type Influence } from "./because.js";
import { FeedCursors } from "./cursor.js";
import { detailsOf, feedState } from "./filter.js";
import type { Arrange, OpenFeed, PageEntry } from "./open-feed.js";
import { checkFirst, type PageRequest, rankOptionsOf } from "./request.js";

export interface Page {
  entries: PageEntry[];
  /** The first that was asked for. Missing if no model was. */
  ranking?: BatchRanking & Pick<RankTask, "eligible" | "query" | "options"> & { model: Model };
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

/** What a request comes to. It is made once the catalog is up to date, since it may depend on a placement. */
export interface Plan {
  request: PageRequest;
  arrange?: Arrange;
}

export interface RecommenderOptions {
  unsaved?: ModelSource;
  /** False lifts enforced sets and blocks, which only an evaluation may want. */
  isEnforced?: boolean;
  /** How a page's items are read. The default reads them whole. */
  findItems?: typeof findItemsByNumber;
}

type Work<Result> = (reading: Reading, plan: Plan, model?: LoadedModel) => Promise<Result>;

export class Recommender {
  readonly items = batchLoader<number, Item | undefined>((numbers) => this.loadItems(numbers));
  readonly titles: TitleSearch;
  private readonly popularity: Popularity;
  private readonly follower: EventFollower;

  private constructor(
    private readonly db: Database,
    readonly live: LiveCatalog,
    readonly models: LoadedModels,
    readonly signingSecret: string,
    private readonly isEnforced?: boolean,
    private readonly findItems = findItemsByNumber,
  ) {
    this.titles = new TitleSearch(live.constraints);
    this.popularity = new Popularity(live.constraints.items);
    this.follower = new EventFollower(db);
  }

  static async open(db: Database, options: RecommenderOptions = {}): Promise<Recommender> {
    const live = await LiveCatalog.load(db);
    const models = new LoadedModels(db, live, options.unsaved);
    const secret = await readSigningSecret(db);
    return new Recommender(db, live, models, secret, options.isEnforced, options.findItems);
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
  recommend(request: PageRequest, planOf?: () => Plan): Promise<ServedPage> {
    const watch = new Stopwatch();
    const serve: Work<ServedPage> = async (first, firstPlan, model) => {
      for (let [reading, plan] = [first, firstPlan]; ; ) {
        watch.lap("history");
        const page = await this.page(request, plan, reading, model, watch);
        watch.lap("rank");
        const items = await Promise.all(page.entries.map(({ item }) => this.items.load(item)));
        watch.lap("load");
        const isListed = (item?: Item): item is Item => item?.parentNumber === null;
        if (items.every(isListed)) return { ...page, items, stagesMs: watch.stagesMs };
        reading = await this.live.read(request.userId ?? undefined);
        plan = planOf?.() ?? plan;
      }
    };
    return this.withModel(request, serve, planOf);
  }

  rank(request: PageRequest): Promise<Page> {
    return this.withModel(request, (reading, plan, model) =>
      this.page(request, plan, reading, model),
    );
  }

  /** By item, for those that the model chose. */
  async influences({ ranking, entries }: Page): Promise<Map<number, Influence[]>> {
    const items = entries.filter(({ source }) => source === "MODEL").map(({ item }) => item);
    if (!ranking || items.length === 0) return new Map();
    return this.models.use(ranking.model.id, async (loaded) => {
      const model = loaded as LoadedModel;
      await model.follow();
      const found = await findInfluences(model.threads, items, ranking.query, ranking.options);
      return new Map(items.map((item, at) => [item, found[at]]));
    });
  }

  async trace({ ranking }: Page, most: number): Promise<TraceLevel[] | undefined> {
    if (!ranking) return undefined;
    const { eligible, query, options } = ranking;
    return this.models.use(ranking.model.id, async (model) => {
      const { constraints } = this.live;
      const catalog = constraints.eligible(constraints.bind({ isEnforced: false }));
      await model?.follow();
      return model?.threads.ranker.trace(catalog, eligible, { query, options, most });
    });
  }

  close(): Promise<void> {
    return this.models.close();
  }

  private async withModel<Result>(
    request: PageRequest,
    work: Work<Result>,
    planOf = (): Plan => ({ request }),
  ): Promise<Result> {
    checkFirst(request.first, this.db.limits);
    const reading = await this.live.read(request.userId ?? undefined);
    const plan = planOf();
    return this.models.use(plan.request.options?.model, (model) => work(reading, plan, model));
  }

  private async page(
    given: PageRequest,
    { request, arrange }: Plan,
    reading: Reading,
    model?: LoadedModel,
    watch?: Stopwatch,
  ): Promise<Page> {
    const { db, live } = this;
    // By what the caller gave, so that a feed goes on after its placement has changed.
    const cursors = new FeedCursors(this.signingSecret, given);
    const shown = request.after == null ? [] : cursors.read(request.after);
    checkLimit("The next item's rank", shown.length + 1, db.limits, "feedDepth");
    const room = db.limits.feedDepth - shown.length;
    const options = rankOptionsOf(request, Math.min(request.first, room), db.limits);

    while (live.isHalfLoaded) await live.catchUp(0);
    // No await from here into `arrange`, so all of it comes from one version of the catalog.
    const { constraints } = live;
    const state = feedState(live, request, reading, db.limits, this.isEnforced);
    const { filter, history, seen, disliked, excluded } = state;
    const eligible = constraints.eligible(filter);
    const masked = new Set(
      [...seen, ...disliked, ...excluded, ...(request.taken ?? [])].filter((item) =>
        eligible.items.has(item),
      ),
    );
    const total = fixedSize(eligible.items);
    const eligibleCount = total - masked.size;
    for (const item of shown) if (eligible.items.has(item)) masked.add(item);
    const left = total - masked.size;
    const size = Math.min(options.count, left);
    watch?.lap("filter");

    const rankings: Page["ranking"][] = [];
    const best: OpenFeed["best"] = async (within, hidden, count) => {
      const wanted = Math.min(count, fixedSize(within.items) - hidden.size);
      const entries: PageEntry[] = [];
      if (model && history.length > 0 && wanted > 0) {
        const place = rankings.push(undefined) - 1;
        await model.follow();
        const query = {
          history,
          details: detailsOf(request, state, model.threads.detailCount),
          masked: [...hidden],
        };
        const task = {
          eligible: within,
          options: { ...options, count },
          query,
          isAbandoned: request.isAbandoned,
        };
        const ranking = await model.rankings.load(task);
        rankings[place] = { ...ranking, eligible: within, query, options, model: model.record };
        for (const entry of ranking.entries) entries.push({ ...entry, source: "MODEL" });
      }
      // A model leaves out only what it cannot score, such as an item that it has no codes for.
      if (entries.length >= wanted) return entries;
      await this.follower.follow(reading, live.config.eventTypes);
      const rest = this.popularity.best(
        this.follower.events,
        within.items,
        new Set([...hidden, ...entries.map(({ item }) => item)]),
        wanted - entries.length,
      );
      return [...entries, ...rest.map((entry): PageEntry => ({ ...entry, source: "POPULAR" }))];
    };
    const entries = await (arrange?.({
      constraints,
      filter,
      eligible,
      masked,
      shown,
      size,
      best,
    }) ?? best(eligible, masked, options.count));
    return {
      entries,
      ranking: rankings[0] && {
        ...rankings[0],
        isExact: rankings.every((ranking) => ranking?.isExact),
      },
      offset: shown.length,
      eligibleCount,
      hasNextPage: entries.length < Math.min(left, room),
      catalogVersion: eligible.catalogVersion,
      cursorAt: (index) =>
        cursors.write([...shown, ...entries.slice(0, index + 1).map(({ item }) => item)]),
    };
  }

  private async loadItems(numbers: readonly number[]): Promise<(Item | undefined)[]> {
    const items = await this.findItems(this.db, [...new Set(numbers)]);
    const byNumber = new Map(items.map((item) => [item.number, item]));
    return numbers.map((number) => byNumber.get(number));
  }
}
