// Trains a model on a split, and asks it for lists through the code that serves.

import { makeList } from "../../lists/make-list.js";
import type { ItemFilter, RecommendationOptions } from "../../lists/request.js";
import { type Case, detailOf } from "../../models/histories.js";
import { modelFormat } from "../../models/model-file.js";
import type { LoadedModel } from "../../shop/loaded-models.js";
import { Shop } from "../../shop/shop.js";
import type { Database } from "../../store/database/database.js";
import type { CatalogTrainingData } from "../../store/models/training-data.js";
import { indicesBelow } from "../../tensor/matrix.js";
import type { TrainedFile, TrainingOptions } from "../thread.js";
import { type ModelTask, trainOn } from "../train-model.js";
import { pastOf, seenBy } from "../validation.js";
import { type List, type Lister, listLength, type Scope } from "./lists.js";
import type { Split } from "./split.js";

/** As a client's options, or the search with no trie, filtered afterwards. */
export type Decoding = Omit<RecommendationOptions, "model" | "includeSeen"> | "unconstrained";

const modelId = "under-evaluation";
const mostDetails = 200;

/** Calls `measure` while the model is served, and gives the facts of its training. */
export async function serveOnSplit(
  db: Database,
  task: ModelTask,
  data: CatalogTrainingData,
  { training, newItems }: Split,
  monitor: TrainingOptions,
  measure: (asker: Asker) => Promise<void>,
): Promise<Omit<TrainedFile, "bytes"> & { seconds: number }> {
  const withheld = newItems?.withheld ?? new Set();
  const startMs = performance.now();
  const known = withoutRows({ ...data, histories: training }, withheld);
  const { bytes, ...trained } = await trainOn(db, task, known, monitor);
  const seconds = (performance.now() - startMs) / 1000;
  const record = {
    id: modelId,
    kind: trained.kind,
    settings: trained.settings,
    report: null,
    formatVersion: modelFormat,
    catalogVersion: BigInt(data.catalogVersion),
    complete: true,
    createdAt: new Date(),
    activatedAt: null,
    wantedUntil: null,
  };
  const shop = await Shop.open(db, { unsaved: { record, bytes } });
  const arrivals = Array.from(withheld, (row) => ({
    item: data.itemNumbers[row],
    content: data.contents[row],
  }));
  try {
    await shop.models.use(modelId, async (model) =>
      model?.client.update({ reworded: arrivals, removed: [] }),
    );
    await measure(new Asker(shop, data));
  } finally {
    await shop.close();
  }
  return { ...trained, seconds };
}

function filterFor({ within, onlyIds }: Scope): ItemFilter {
  return {
    constraintSets: within === undefined ? [] : [within],
    ...(onlyIds && { rule: "id IN $ids", variables: { ids: onlyIds } }),
  };
}

class Asker {
  private readonly rowOf: Map<number, number>;

  constructor(
    private readonly shop: Shop,
    private readonly data: CatalogTrainingData,
  ) {
    this.rowOf = new Map(Array.from(data.itemNumbers, (item, row) => [item, row]));
  }

  listerFor(decoding: Decoding): Lister {
    if (decoding === "unconstrained") return (cases, scope) => this.generateFreely(cases, scope);
    return (cases, scope) => {
      const where = filterFor(scope);
      return Promise.all(cases.map((one) => this.list(one, where, decoding)));
    };
  }

  /** The model's entries alone: the popular items that would follow them know of the held-out events. */
  private async list(one: Case, where: ItemFilter, options: RecommendationOptions): Promise<List> {
    const { histories, ids } = this.data;
    const from = Math.max(one.start, one.event - mostDetails);
    const { entries } = await makeList(this.shop, {
      recentItemIds: Array.from(pastOf(histories, one), (row) => ids[row]),
      recentDetails: Array.from(indicesBelow(one.event - from), (at) =>
        detailOf(histories, from + at),
      ),
      where: { ...where, exclude: Array.from(seenBy(histories, one), (row) => ids[row]) },
      options: { ...options, model: modelId, includeSeen: true },
      first: listLength,
      // Enforced sets are lifted, so that the figures do not move with today's stock.
      isEnforced: false,
    });
    const own = entries.filter(({ source }) => source.shownAs === "MODEL");
    return { rows: this.rowsOf(own.map(({ item }) => item)) };
  }

  private async generateFreely(cases: Case[], { isEligible }: Scope): Promise<List[]> {
    const { histories, itemNumbers } = this.data;
    const asked = cases.map((one) => Array.from(pastOf(histories, one), (row) => itemNumbers[row]));
    const { constraints } = this.shop;
    const catalog = constraints.eligible(constraints.bind({ isEnforced: false }));
    const generated = await this.shop.models.use(modelId, (model) =>
      (model as LoadedModel).client.threads.onAny("generateFreely", catalog, asked),
    );
    return generated.map((ids, at) => {
      const seen = seenBy(histories, cases[at]);
      const first = ids.slice(0, listLength);
      return {
        rows: this.rowsOf(ids.flat())
          .filter((row) => isEligible[row] && !seen.has(row))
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

function withoutRows(data: CatalogTrainingData, withheld: Set<number>): CatalogTrainingData {
  const kept = indicesBelow(data.contents.length).filter((row) => !withheld.has(row));
  const newRows = new Int32Array(data.contents.length);
  for (const [at, row] of kept.entries()) newRows[row] = at;
  return {
    ...data,
    contents: Array.from(kept, (row) => data.contents[row]),
    ids: Array.from(kept, (row) => data.ids[row]),
    itemNumbers: kept.map((row) => data.itemNumbers[row]),
    histories: { ...data.histories, items: data.histories.items.map((row) => newRows[row]) },
  };
}
