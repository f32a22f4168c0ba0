// Ranks eligible items with the generative model, and gives new and edited items their codes.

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
import { wordRow } from "../../content/word-rows.js";
import type { ModelFile } from "../../model-file.js";
import type {
  Ranker,
  RankerOptions,
  Ranking,
  RankOptions,
  RankQuery,
  RewordedItem,
  TraceRequest,
} from "../../ranker.js";
import { createItemEncoder, type ItemEncoder } from "./item-encoder.js";
import { ItemTable } from "./item-table.js";
import type { GenerativeModel } from "./model.js";
import { ServingGraphs } from "./serving-graphs.js";
import { Signals } from "./signals.js";

const mostRescored = 1024;
const mostScoredByCodes = 64;

export class GenerativeRanker implements Ranker {
  private readonly search: CodeSearch<State>;

  private constructor(
    private readonly table: ItemTable,
    private readonly tries: LiveTries,
    private readonly graphs: ServingGraphs,
    private readonly encoder: ItemEncoder,
    signals: Signals,
  ) {
    this.search = new CodeSearch(table, tries, scorerOf(graphs, signals));
  }

  static async load(file: ModelFile<GenerativeModel>, options: RankerOptions): Promise<Ranker> {
    const table = new ItemTable(file);
    return new GenerativeRanker(
      table,
      new LiveTries(table, new Bitmap(file.itemNumbers), options.trieCacheBytes),
      await ServingGraphs.compile(file.model, table),
      await createItemEncoder(file.model),
      new Signals(file.model, table),
    );
  }

  rank(eligible: EligibleItems, options: RankOptions, queries: RankQuery[]): Promise<Ranking[]> {
    this.table.makeRoom(eligible.items.words.length * 32);
    return this.search.rank(eligible, options, queries);
  }

  async updateItems(items: RewordedItem[]): Promise<void> {
    const { table, tries } = this;
    const { codes, vectors, words } = await this.encoder.encode(
      items.map(({ content }) => content),
      Int32Array.from(items, ({ item }) => table.trainedRow(item)),
    );
    items.forEach(({ item }, at) => {
      table.makeRoom(item + 1);
      const own = codes.subarray(at * table.depth, (at + 1) * table.depth);
      if (tries.codesOf(item).some((code, level) => code !== own[level])) tries.willRecode(item);
      table.set(item, own, quantizedRow(vectors, at), wordRow(words, at));
    });
  }

  async removeItems(items: number[]): Promise<void> {
    for (const item of items) this.table.dropWords(item);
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

interface State {
  history: number[];
  vector: Tensor;
}

function scorerOf(graphs: ServingGraphs, signals: Signals): CodeScorer<State> {
  const statesIn = (outputs: Record<string, Tensor>, histories: number[][]): State[] =>
    histories.map((history, row) => ({ history, vector: graphs.stateOf(outputs, row) }));
  let current: State | undefined;
  const signalsFor = (state: State): Signals => {
    if (state !== current) signals.turnTo(state.history);
    current = state;
    return signals;
  };
  return {
    beamsPerRun: 4096,
    mostScoredAll: ({ rescore }) => (rescore ? mostRescored : mostScoredByCodes),
    encode: async (histories) => statesIn(await graphs.encode(histories), histories),
    search: async (histories, search) => {
      const { found, outputs } = await graphs.search(histories, search);
      return { found, states: statesIn(outputs, histories) };
    },
    suggest: (state, isAllowed) => signalsFor(state).suggest(isAllowed),
    score: (state, items, { rescore, levelWeights }, take) =>
      rescore
        ? graphs.rescore(state.vector, signalsFor(state), items, take)
        : graphs.scoreByCodes(state.vector, items, levelWeights, take),
  };
}
