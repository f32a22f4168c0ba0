// Serves the generative model: searches, rescores, and gives new and edited items their codes.

import { BestItems, type ScoredItem } from "../../../engine/best-items.js";
import { Bitmap, numbersIn } from "../../../engine/bitmap.js";
import {
  type EligibleItems,
  LiveTries,
  type TrieCacheStats,
  type TrieReport,
} from "../../../engine/live-tries.js";
import type { TraceLevel } from "../../../engine/trace.js";
import { buildTrie, itemsNamed } from "../../../engine/trie.js";
import type { Tensor } from "../../../tensor/graph.js";
import { indicesBelow } from "../../../tensor/matrix.js";
import { quantizedRow } from "../../../tensor/quantized.js";
import { intsOf } from "../../../tensor/session.js";
import { type CodeScorer, CodeSearch } from "../../code-search.js";
import { joinWordRows, type WordRows } from "../../content/word-rows.js";
import { factTablesOf } from "../../facts/item-facts.js";
import type { ModelFile } from "../../model-file.js";
import type {
  ItemChanges,
  Proposal,
  RankerInputs,
  Ranking,
  RankOptions,
  RankQuery,
  RescoreTask,
  ServingOptions,
  TraceRequest,
  TwoStageModel,
} from "../../serving.js";
import { createItemEncoder, type ItemEncoder } from "./item-encoder.js";
import { ItemTable } from "./item-table.js";
import type { GenerativeModel } from "./model.js";
import { signalCountOf } from "./second-stage.js";
import { ServingGraphs } from "./serving-graphs.js";

const mostScoredByCodes = 64;

export class GenerativeServing implements TwoStageModel {
  readonly detailCount = 0;
  readonly levels: number;
  private readonly scorer: CodeScorer<Float32Array>;
  private readonly search: CodeSearch<Float32Array>;

  private constructor(
    private readonly file: ModelFile<GenerativeModel>,
    private readonly table: ItemTable,
    private readonly tries: LiveTries,
    private readonly graphs: ServingGraphs,
    private readonly encoder: ItemEncoder,
  ) {
    this.levels = table.depth;
    this.scorer = scorerOf(graphs);
    this.search = new CodeSearch(table, tries, this.scorer);
  }

  static async load(
    file: ModelFile<GenerativeModel>,
    options: ServingOptions,
  ): Promise<TwoStageModel> {
    const table = new ItemTable(file);
    return new GenerativeServing(
      file,
      table,
      new LiveTries(table, new Bitmap(file.itemNumbers), options.trieCacheBytes),
      await ServingGraphs.compile(file.model, table),
      await createItemEncoder(file.model),
    );
  }

  async rankerInputs(): Promise<RankerInputs> {
    const { model, itemNumbers } = this.file;
    return {
      tables: factTablesOf({ ...model, itemNumbers }, model.contentSpace.vocabulary.terms),
      signalCount: signalCountOf(model.secondStage),
    };
  }

  recommend(
    eligible: EligibleItems,
    options: RankOptions,
    queries: RankQuery[],
  ): Promise<Ranking[]> {
    this.table.makeRoom(eligible.items.words.length * 32);
    return this.search.rank(eligible, options, queries);
  }

  propose(
    eligible: EligibleItems,
    options: RankOptions,
    queries: RankQuery[],
  ): Promise<Proposal[]> {
    this.table.makeRoom(eligible.items.words.length * 32);
    return this.search.propose(eligible, options, queries);
  }

  async rescore(tasks: RescoreTask[]): Promise<ScoredItem[][]> {
    const histories = tasks.filter(({ state }) => !state).map(({ history }) => history);
    const encoded = histories.length > 0 ? await this.scorer.encode(histories) : [];
    const lists: ScoredItem[][] = [];
    for (const { state, items, signals, count } of tasks) {
      const best = new BestItems(count);
      const own = state ?? (encoded.shift() as Float32Array);
      await this.graphs.rescore(own, items, signals, (item, score) => best.offer(item, score));
      lists.push(best.best());
    }
    return lists;
  }

  async update({ reworded }: ItemChanges): Promise<WordRows> {
    const { table, tries } = this;
    if (reworded.length === 0) return joinWordRows([]);
    const { codes, vectors, words } = await this.encoder.encode(
      reworded.map(({ content }) => content),
      Int32Array.from(reworded, ({ item }) => table.trainedRow(item)),
    );
    reworded.forEach(({ item }, at) => {
      table.makeRoom(item + 1);
      const own = codes.subarray(at * table.depth, (at + 1) * table.depth);
      if (tries.codesOf(item).some((code, level) => code !== own[level])) tries.willRecode(item);
      table.set(item, own, quantizedRow(vectors, at));
    });
    return words;
  }

  async semanticIds(items: readonly number[]): Promise<number[][]> {
    return items.map((item) => [...this.tries.codesOf(item)]);
  }

  async reportTrie(eligible: EligibleItems): Promise<TrieReport> {
    this.table.makeRoom(eligible.items.words.length * 32);
    return this.tries.report(eligible);
  }

  trace(
    catalog: EligibleItems,
    eligible: EligibleItems,
    request: TraceRequest,
  ): Promise<TraceLevel[]> {
    this.table.makeRoom(catalog.items.words.length * 32);
    return this.search.trace(catalog, eligible, request);
  }

  async generateFreely(catalog: EligibleItems, histories: number[][]): Promise<number[][][]> {
    const trie = buildTrie(numbersIn(catalog.items), this.table);
    const found = await this.graphs.searchFreely(histories);
    const levels = indicesBelow(this.table.depth);
    const beams = found.shape[1] / levels.length;
    const codesOf = (row: number, beam: number): Int32Array =>
      levels.map((level) => intsOf(found)[(row * levels.length + level) * beams + beam]);
    return histories.map((_, row) =>
      Array.from({ length: beams }, (_, beam) => itemsNamed(trie, codesOf(row, beam))),
    );
  }

  trieCacheStats(): TrieCacheStats {
    return this.tries.stats;
  }

  async release(): Promise<void> {
    this.tries.clear();
    await this.graphs.release();
    await this.encoder.release();
  }
}

function scorerOf(graphs: ServingGraphs): CodeScorer<Float32Array> {
  const statesIn = (outputs: Record<string, Tensor>, histories: number[][]): Float32Array[] =>
    histories.map((_, row) => graphs.stateOf(outputs, row));
  return {
    beamsPerRun: 4096,
    mostScoredAll: () => mostScoredByCodes,
    encode: async (histories) => statesIn(await graphs.encode(histories), histories),
    search: async (histories, search) => {
      const { found, outputs } = await graphs.search(histories, search);
      return { found, states: statesIn(outputs, histories) };
    },
    score: (...task) => graphs.scoreByCodes(...task),
  };
}
