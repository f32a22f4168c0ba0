// Ranks eligible items with the generative model: along their trie, or all of them if they are few.

import { BestItems } from "../../engine/best-items.js";
import { Bitmap, numbersIn } from "../../engine/bitmap.js";
import { findDeadEdges } from "../../engine/dead-edges.js";
import {
  type EligibleItems,
  LiveTries,
  type TrieReport,
  type TrieView,
} from "../../engine/live-tries.js";
import { buildTrie } from "../../engine/trie.js";
import { InputError } from "../../errors.js";
import type { Tensor } from "../../tensor/graph.js";
import type { ModelFile } from "../model-file.js";
import type {
  Ranker,
  RankerOptions,
  Ranking,
  RankOptions,
  RankQuery,
  RewordedItem,
} from "../ranker.js";
import { createItemEncoder, type ItemEncoder } from "./item-encoder.js";
import { ItemTable } from "./item-table.js";
import type { GenerativeModel } from "./model.js";
import { ServingGraphs } from "./serving-graphs.js";

type Plan = Required<Omit<RankOptions, "strategy">>;

// Up to these sizes AUTO scores every item, which is exact and no slower than the search.
const mostRescored = 4096;
const mostScoredByCodes = 128;
// A run's memory grows with its beams times a request's masked items; these two bound it.
const beamsPerRun = 4096;
const mostMasked = 4096;

export class GenerativeRanker implements Ranker {
  private constructor(
    private readonly table: ItemTable,
    private readonly tries: LiveTries,
    private readonly graphs: ServingGraphs,
    private readonly encoder: ItemEncoder,
  ) {}

  static async load(file: ModelFile<GenerativeModel>, options: RankerOptions): Promise<Ranker> {
    const table = new ItemTable(file);
    return new GenerativeRanker(
      table,
      new LiveTries(table, new Bitmap(file.itemNumbers), options.trieCacheBytes),
      await ServingGraphs.compile(file.model, table),
      await createItemEncoder(file.model),
    );
  }

  async rank(
    eligible: EligibleItems,
    options: RankOptions,
    queries: RankQuery[],
  ): Promise<Ranking[]> {
    const size = eligible.items.size();
    const plan = this.plan(options, size);
    this.table.makeRoom(eligible.items.words.length * 32);
    const isSmall = size <= (plan.rescore ? mostRescored : mostScoredByCodes);
    if (options.strategy === "EXHAUSTIVE" || (options.strategy === "AUTO" && isSmall)) {
      return this.scoreAll(eligible.items, plan, queries);
    }

    const view = this.tries.view(eligible);
    const ranked = new Map<RankQuery, Ranking>();
    const together = queries.filter(({ masked }) => masked.length <= mostMasked);
    const batchSize = Math.ceil(beamsPerRun / plan.beamWidth);
    for (let from = 0; from < together.length; from += batchSize) {
      const batch = together.slice(from, from + batchSize);
      (await this.search(view, plan, batch)).forEach(
        (best, at) => void ranked.set(batch[at], best),
      );
    }
    const results: Ranking[] = [];
    for (const query of queries) {
      results.push(ranked.get(query) ?? (await this.searchAlone(eligible.items, plan, query)));
    }
    return results;
  }

  async updateItems(items: RewordedItem[]): Promise<void> {
    const { table, tries } = this;
    const { codes, vectors } = await this.encoder.encode(
      items.map(({ content }) => content),
      Int32Array.from(items, ({ item }) => table.trainedRow(item)),
    );
    const width = vectors.length / items.length;
    items.forEach(({ item }, at) => {
      table.makeRoom(item + 1);
      const own = codes.subarray(at * table.depth, (at + 1) * table.depth);
      if (tries.codesOf(item).some((code, level) => code !== own[level])) tries.willRecode(item);
      table.set(item, own, vectors.subarray(at * width, (at + 1) * width));
    });
  }

  async semanticIds(items: readonly number[]): Promise<number[][]> {
    return items.map((item) => [...this.tries.codesOf(item)]);
  }

  async reportTrie(eligible: EligibleItems): Promise<TrieReport> {
    this.table.makeRoom(eligible.items.words.length * 32);
    return this.tries.report(eligible);
  }

  async release(): Promise<void> {
    this.tries.clear();
    await this.graphs.release();
    await this.encoder.release();
  }

  private plan({ count, rescore, beamWidth, levelWeights }: RankOptions, setSize: number): Plan {
    const { depth } = this.table;
    if (levelWeights && levelWeights.length !== depth) {
      throw new InputError(
        `levelWeights has ${levelWeights.length} weights, but the model's IDs have ${depth} levels. Give one weight for each.`,
      );
    }
    return {
      count,
      rescore,
      // Every beam ends in an item that the request may get, so this many always fill the page.
      beamWidth: Math.max(count, beamWidth ?? Math.max(defaultBeamWidth(setSize), 2 * count)),
      levelWeights: levelWeights ?? Array(depth).fill(1),
    };
  }

  private async scoreAll(items: Bitmap, plan: Plan, queries: RankQuery[]): Promise<Ranking[]> {
    const outputs = await this.graphs.encode(queries.map(({ history }) => history));
    const results: Ranking[] = [];
    for (const [row, { masked }] of queries.entries()) {
      const best = new BestItems(plan.count);
      await this.score(this.graphs.stateOf(outputs, row), without(items, masked), plan, best);
      results.push({ entries: best.best(), isExact: true });
    }
    return results;
  }

  private async search(view: TrieView, plan: Plan, queries: RankQuery[]): Promise<Ranking[]> {
    const { trie } = view;
    if (trie.items.length === 0) return this.scoreAll(new Bitmap(view.added), plan, queries);
    const added = new Set(view.added);
    const deadEdges = queries.map(({ masked }) => {
      const own = masked.filter((item) => !added.has(item)).map((item) => this.tries.codesOf(item));
      return findDeadEdges(trie, [...view.masked.values(), ...own]);
    });
    const histories = queries.map(({ history }) => history);
    const { found, outputs } = await this.graphs.search(histories, { ...plan, trie, deadEdges });

    const results: Ranking[] = [];
    for (const [row, query] of queries.entries()) {
      const masked = new Set(query.masked);
      const best = new BestItems(plan.count);
      const unscored = view.added.filter((item) => !masked.has(item));
      found[row].items.forEach((item, at) => {
        if (masked.has(item) || view.masked.has(item)) return;
        if (plan.rescore) unscored.push(item);
        else best.offer(item, found[row].scores[at]);
      });
      await this.score(this.graphs.stateOf(outputs, row), Int32Array.from(unscored), plan, best);
      const entries = best.best();
      // Rescoring can lift any item, so then only a search that dropped nothing proves anything.
      const floor = plan.rescore ? -Infinity : (entries.at(-1)?.score ?? -Infinity);
      results.push({ entries, beamWidth: plan.beamWidth, isExact: floor >= found[row].bound });
    }
    return results;
  }

  /** On a trie of just the items that this request may get. */
  private async searchAlone(items: Bitmap, plan: Plan, query: RankQuery): Promise<Ranking> {
    const trie = buildTrie(without(items, query.masked), this.table);
    const view = { trie, added: [], masked: new Map() };
    return (await this.search(view, plan, [{ ...query, masked: [] }]))[0];
  }

  private score(state: Tensor, items: Int32Array, plan: Plan, best: BestItems): Promise<void> {
    const take = (item: number, score: number): void => best.offer(item, score);
    return plan.rescore
      ? this.graphs.scoreByVectors(state, items, take)
      : this.graphs.scoreByCodes(state, items, plan.levelWeights, take);
  }
}

/** In a small set a likely prefix may lead to just one unlikely item, so more of them are kept. */
function defaultBeamWidth(setSize: number): number {
  return setSize <= 512 ? 96 : 64;
}

function without(items: Bitmap, masked: number[]): Int32Array {
  const rest = items.clone();
  for (const item of masked) rest.remove(item);
  return numbersIn(rest);
}
