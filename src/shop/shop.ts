// All that a process holds in memory of one shop. Two shops in one process share nothing.

import { noop } from "es-toolkit/function";
import type { Constraints } from "../constraints/constraints.js";
import type { Item } from "../store/catalog/item-types.js";
import { findItemsByNumber } from "../store/catalog/items.js";
import { readSigningSecret } from "../store/config/keys.js";
import type { Database } from "../store/database/database.js";
import { findActiveModel } from "../store/models/models.js";
import { batchLoader } from "./batching.js";
import { CatalogWords } from "./catalog-words.js";
import { Affinities } from "./counts/affinity.js";
import { Counts } from "./counts/counts.js";
import { Periods } from "./counts/periods/periods.js";
import type { RecentEvents } from "./counts/recent-events.js";
import { Follower, type Look, type Reading } from "./follower.js";
import { LiveCatalog } from "./live-catalog.js";
import type { LiveConfig } from "./live-config.js";
import { LiveCounts } from "./live-counts.js";
import { LoadedModels, type ModelSource, startModel } from "./loaded-models.js";
import { RequestLog } from "./request-log.js";
import { ShownItems } from "./shown-items.js";

export interface ShopOptions {
  /** A model that is not in the database, such as one under evaluation. */
  unsaved?: ModelSource;
  /** How a page's items are read. The default reads them whole. */
  findItems?: typeof findItemsByNumber;
  /** Starts the active model first, so that its threads get ready while the catalog and the counts are read. */
  startsModel?: boolean;
}

export class Shop {
  readonly constraints: Constraints;
  readonly follower: Follower;
  readonly models: LoadedModels;
  readonly words: CatalogWords;
  readonly periods: Periods;
  readonly requests: RequestLog;
  readonly shown: ShownItems;
  /** If set, the counts come from these events, and not from the stored ones. An evaluation sets it. */
  givenEvents?: RecentEvents;
  private readonly counts: LiveCounts;
  private affinities?: Affinities;
  /** Stored items, by number. */
  readonly items = batchLoader<number, Item | undefined>(async (numbers) => {
    const { findItems = findItemsByNumber } = this.options;
    const items = await findItems(this.db, [...new Set(numbers)]);
    const byNumber = new Map(items.map((item) => [item.number, item]));
    return numbers.map((number) => byNumber.get(number));
  });

  private constructor(
    readonly db: Database,
    readonly signingSecret: string,
    readonly catalog: LiveCatalog,
    private readonly options: ShopOptions,
  ) {
    this.constraints = this.catalog.constraints;
    this.follower = new Follower(db, this.catalog);
    this.counts = new LiveCounts(db, this.catalog, this.follower);
    this.models = new LoadedModels(db, this.catalog, this.follower, options.unsaved);
    this.words = new CatalogWords(this.catalog, this.follower);
    this.periods = new Periods(db);
    this.requests = new RequestLog(db);
    this.shown = new ShownItems(this.constraints.items, this.items);
  }

  static async open(db: Database, options: ShopOptions = {}): Promise<Shop> {
    const secret = await readSigningSecret(db);
    const active = options.startsModel ? await findActiveModel(db) : null;
    const model = active && startModel(db, active);
    await model?.read;
    const catalog = await LiveCatalog.open(db).catch(async (error) => {
      await model?.client.then(({ threads }) => threads.stop(), noop);
      throw error;
    });
    const shop = new Shop(db, secret, catalog, options);
    if (model) shop.models.keep(model);
    await shop.follower.reach().catch(async (error) => {
      await shop.close();
      throw error;
    });
    return shop;
  }

  get config(): LiveConfig {
    return this.catalog.config;
  }

  /** After it, the catalog holds every write that returned before the call. Gives the user's history. */
  read(userId?: string): Promise<Reading> {
    return this.follower.read(userId);
  }

  /** The live counts, with every event that had been stored at this look. */
  async countsAt(look: Look): Promise<Affinities> {
    const counts = this.givenCounts() ?? (await this.counts.asOf(look));
    if (this.affinities?.counts !== counts) this.affinities = new Affinities(counts);
    counts.catchUp();
    return this.affinities;
  }

  /** Makes a checkpoint of the counts, if one is due. */
  saveCounts(): Promise<void> {
    return this.counts.save();
  }

  /** Brings the catalog and the active model to this version, so that no request has to. */
  async takeIn(catalogVersion: number): Promise<void> {
    await this.follower.reach(catalogVersion);
    await this.models.use(undefined, async (model) => model?.follow());
  }

  async close(): Promise<void> {
    this.follower.stop();
    await this.periods.close();
    return this.models.close();
  }

  private givenCounts(): Counts | undefined {
    const [events, known] = [this.givenEvents, this.affinities?.counts];
    return (
      events && (known?.events === events ? known : new Counts(events, this.constraints.items))
    );
  }
}
