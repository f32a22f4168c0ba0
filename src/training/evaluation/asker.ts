// Asks a served model for the lists of a split's cases, through the code that serves.

import { chunk } from "es-toolkit/array";
import { makeList } from "../../lists/make-list.js";
import type { ItemFilter, PageRequest, RecommendationOptions } from "../../lists/request.js";
import { groupOf, type SourceGroup } from "../../lists/sources/groups.js";
import { memoize } from "../../memoize.js";
import { type Case, detailOf } from "../../models/histories.js";
import type { LoadedModel } from "../../shop/loaded-models.js";
import type { Shop } from "../../shop/shop.js";
import type { CatalogTrainingData } from "../../store/models/training-data.js";
import { type Basket, basketsOf, eventsOf, mostUpdates, Timeline } from "../replay/timeline.js";
import { pastOf } from "../validation.js";
import {
  filterIn,
  type List,
  type Lister,
  listLength,
  partOf,
  type Scope,
  seenIn,
} from "./lists.js";
import { modelId } from "./served-model.js";
import type { Split } from "./split.js";

/** As a client's options, or the search with no trie, filtered afterwards. */
export type Decoding = Omit<RecommendationOptions, "model" | "includeSeen"> | "unconstrained";

export class Asker {
  private readonly rowOf: Map<number, number>;
  private readonly baskets: Basket[];
  private timeline?: Timeline;
  private readonly idsByPart = memoize(({ isEligible, parts }: Scope) => {
    const byPart: string[][] = [];
    for (const [row, id] of this.data.ids.entries()) {
      byPart[parts?.[row] ?? 0] ??= [];
      if (isEligible[row]) byPart[parts?.[row] ?? 0].push(id);
    }
    return byPart;
  });

  constructor(
    private readonly shop: Shop,
    private readonly data: CatalogTrainingData,
    private readonly split: Split,
  ) {
    this.rowOf = new Map(Array.from(data.itemNumbers, (item, row) => [item, row]));
    this.baskets = basketsOf(split.training);
  }

  listerFor(decoding: Decoding, without?: SourceGroup): Lister {
    if (decoding === "unconstrained") return (cases, scope) => this.generateFreely(cases, scope);
    return async (cases, scope) => {
      const lists: List[] = [];
      for (const some of chunk(cases, Math.ceil(scope.cases.length / mostUpdates))) {
        this.countUpTo(some[0], some[0] === scope.cases[0]);
        const asked = some.map((one) =>
          this.list(one, { where: this.filterFor(scope, one), options: decoding, without }),
        );
        lists.push(...(await Promise.all(asked)));
      }
      return lists;
    };
  }

  private filterFor(scope: Scope, one: Case): ItemFilter {
    const constraintSets = scope.within === undefined ? [] : [scope.within];
    if (!scope.isListed) return { constraintSets };
    const ids = this.idsByPart(scope)[partOf(this.data.histories, scope, one)];
    return { constraintSets, rule: "id IN $ids", variables: { ids } };
  }

  /** The counts get the training's events up to the case's last known one, and never a held-out one. */
  private countUpTo({ event }: Case, isFromStart: boolean): void {
    const { shop, data, split, baskets } = this;
    if (isFromStart || !this.timeline)
      this.timeline = new Timeline(
        split.training,
        baskets,
        shop.db.limits.popularityEvents,
        data.ids,
      );
    const [seconds, number] = [
      data.histories.seconds[event - 1],
      data.histories.numbers[event - 1],
    ];
    const isLater = (basket: Basket): boolean =>
      (split.training.seconds[basket.event] - seconds ||
        split.training.numbers[basket.event] - number) > 0;
    const place = split.isAtEnd ? -1 : baskets.findIndex(isLater);
    this.timeline.advanceTo(place < 0 ? baskets.length : place);
    shop.givenEvents = this.timeline.events;
  }

  /** Popular items that fill a model's list up are not the model's, and are left out. */
  private async list(one: Case, { where, options, without }: Partial<PageRequest>): Promise<List> {
    const { histories, ids } = this.data;
    const { entries, decoding } = await makeList(this.shop, {
      givenEvents: eventsOf(histories, one.start, one.event, ids),
      where: { ...where, exclude: Array.from(seenIn(histories, one), (row) => ids[row]) },
      options: { ...options, model: modelId, includeSeen: true },
      without,
      first: listLength,
      // Enforced sets are lifted, so that the figures do not move with today's stock.
      isEnforced: false,
    });
    const own = entries.filter(({ source }) => !decoding || source.shownAs === "MODEL");
    const known = own.filter(({ item }) => this.rowOf.has(item));
    return {
      rows: this.rowsOf(known.map(({ item }) => item)),
      sources: known.map(({ source }) => groupOf(source)),
    };
  }

  private async generateFreely(cases: Case[], scope: Scope): Promise<List[]> {
    const { histories, itemNumbers } = this.data;
    const asked = cases.map((one) => ({
      history: Array.from(pastOf(histories, one), (row) => itemNumbers[row]),
      details: Array.from(pastOf(histories, one), (_, at) => detailOf(histories, one.start + at)),
    }));
    const { constraints } = this.shop;
    const catalog = constraints.eligible(constraints.bind({ isEnforced: false }));
    const generated = await this.shop.models.use(modelId, (model) =>
      (model as LoadedModel).client.threads.onAny("generateFreely", catalog, asked),
    );
    return generated.map((ids, at) => {
      const seen = seenIn(histories, cases[at]);
      const passes = filterIn(histories, scope, cases[at]);
      const first = ids.slice(0, listLength);
      return {
        rows: this.rowsOf(ids.flat())
          .filter((row) => passes(row) && !seen.has(row))
          .slice(0, listLength),
        unnamedShare: first.filter((items) => items.length === 0).length / first.length,
      };
    });
  }

  /** An item that came after the data was read is left out. */
  private rowsOf(items: number[]): number[] {
    return items.flatMap((item) => this.rowOf.get(item) ?? []);
  }
}
