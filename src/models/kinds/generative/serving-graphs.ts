// The generative model's compiled graphs, and what each is fed.

import { range } from "es-toolkit/math";
import type { ScoredItem } from "../../../engine/best-items.js";
import { Decoder, type DecoderModel } from "../../../engine/decoder.js";
import { exhaustiveGraph, scoreExhaustively } from "../../../engine/exhaustive.js";
import { freeSearchGraph } from "../../../engine/free-search.js";
import { proposingShapes } from "../../../engine/layouts.js";
import type { BeamSearch } from "../../../engine/search-feeds.js";
import type { Trie } from "../../../engine/trie.js";
import { Graph, type Tensor, type Value } from "../../../tensor/graph.js";
import { mul } from "../../../tensor/ops.js";
import { quantizedFeeds, quantizedInput } from "../../../tensor/quantized.js";
import { compile, floatsOf, runOnce, type Session } from "../../../tensor/session.js";
import { fixedWeights } from "../../../tensor/weights.js";
import type { CodeScorer, Searched, Take } from "../../code-search.js";
import { finalScores, firstSignals, rankInRuns } from "../../ranker/second-stage.js";
import type { Asking, RescoreTask } from "../../serving.js";
import { historyFeeds, historyState } from "./history-input.js";
import type { ItemTable } from "./item-table.js";
import type { GenerativeModel } from "./model.js";
import { servingNetwork } from "./network.js";

type Sessions = Record<"encode" | "codes" | "rescore", Session>;

const freeBeamWidth = 64;
const mostScoredByCodes = 64;
/** A packed matrix is faster, and gives a row the same result in any batch. */
const packed = { embedsMatrices: true };

/** Takes the vectors of each request's `history`, and its `lengths`. */
function decoderModel(model: GenerativeModel): DecoderModel {
  return (graph) => {
    const network = servingNetwork(graph, model);
    const state = historyState(graph, network, model);
    return { nextCode: (prefix) => network.codeLogProbs(state, prefix), outputs: { state } };
  };
}

export class ServingGraphs implements CodeScorer<Float32Array> {
  readonly beamsPerRun = 4096;

  private constructor(
    private readonly model: GenerativeModel,
    private readonly table: ItemTable,
    private readonly sessions: Sessions,
    private readonly decoder: Decoder,
  ) {}

  /** `whole` is the trie of all items. Searches along ones like it get graphs of their own. */
  static async compile(
    model: GenerativeModel,
    table: ItemTable,
    whole: Trie,
  ): Promise<ServingGraphs> {
    const { width } = model.settings;
    const searching = decoderModel(model);
    const decoder = await Decoder.compile(searching, table.depth, proposingShapes(whole), packed);

    // Scoring starts from a state that the search, or the encoder alone, has computed.
    const scoring = new Graph();
    const scorer = servingNetwork(scoring, model);
    const given = scoring.input("state", "float32", ["batch", width]);
    const candidates = quantizedInput(scoring, "candidates", ["batch", "candidates", width]);
    const { signals = firstSignals } = model;
    const scores = finalScores(
      fixedWeights(scoring, model.secondStage),
      signals,
      mul(scorer.similarity(given, candidates.values), candidates.scales),
      scoring.input("signals", "float32", ["batch", "candidates", signals.names.length]),
    );
    const nextCode = (prefix: Value[]): Value => scorer.codeLogProbs(given, prefix);
    const sessions = {
      encode: await compile({ ...searching(new Graph()).outputs }, packed),
      codes: await compile(exhaustiveGraph(scoring, table, nextCode), packed),
      rescore: await compile({ scores }),
    };
    return new ServingGraphs(model, table, sessions, decoder);
  }

  mostScoredAll(): number {
    return mostScoredByCodes;
  }

  async encode(histories: Asking[]): Promise<Float32Array[]> {
    return rowsOf((await this.sessions.encode.run(this.historyFeeds(histories))).state);
  }

  async search(histories: Asking[], search: BeamSearch): Promise<Searched<Float32Array>> {
    const { found, outputs } = await this.decoder.search(this.historyFeeds(histories), search);
    return { found, states: rowsOf(outputs.state) };
  }

  /** The codes [batch, level * beam] of the best IDs, whether or not they name items. */
  async searchFreely(histories: Asking[]): Promise<Tensor> {
    const graph = new Graph();
    const { nextCode } = decoderModel(this.model)(graph);
    const outputs = { codes: freeSearchGraph(graph, this.table, freeBeamWidth, nextCode) };
    // Only an evaluation asks, a few hundred histories at a time, so the graph is not kept.
    return (await runOnce(outputs, this.historyFeeds(histories))).codes;
  }

  score(
    state: Float32Array,
    items: Int32Array,
    levelWeights: readonly number[],
    take: Take,
  ): Promise<void> {
    const modelFeeds = { state: { data: state, shape: [1, state.length] } };
    const request = { modelFeeds, levelWeights };
    return scoreExhaustively(this.sessions.codes, request, items, this.table, take);
  }

  /** `states` has one for each task. */
  rescore(tasks: RescoreTask[], states: Float32Array[]): Promise<ScoredItem[][]> {
    const { width } = this.model.settings;
    return rankInRuns(tasks, async ({ lists, items, signals }) => {
      const data = new Float32Array(lists.length * width);
      for (const [part, list] of lists.entries()) data.set(states[list], part * width);
      const outputs = await this.sessions.rescore.run({
        state: { data, shape: [lists.length, width] },
        ...quantizedFeeds("candidates", this.table.vectorsOf(items), signals.shape.slice(0, 2)),
        signals,
      });
      return floatsOf(outputs.scores);
    });
  }

  async release(): Promise<void> {
    for (const session of Object.values(this.sessions)) await session.release();
    await this.decoder.release();
  }

  private historyFeeds(histories: Asking[]): Record<string, Tensor> {
    return historyFeeds(histories, this.model, (items) => this.table.vectorsOf(items));
  }
}

/** Copies, so that a state can be sent to another thread without the rest of its batch. */
function rowsOf(states: Tensor): Float32Array[] {
  const [count, width] = states.shape;
  return range(count).map((row) => floatsOf(states).slice(row * width, (row + 1) * width));
}
