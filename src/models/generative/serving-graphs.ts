// The generative model's compiled graphs, and what each is fed.

import { possibleLayouts } from "../../engine/beam-search.js";
import { Decoder, type DecoderModel } from "../../engine/decoder.js";
import { exhaustiveGraph, scoreExhaustively } from "../../engine/exhaustive.js";
import type { BeamSearch } from "../../engine/search-feeds.js";
import { Graph, type Tensor, type Value } from "../../tensor/graph.js";
import { mul } from "../../tensor/ops.js";
import { dequantized, quantizedFeeds, quantizedInput } from "../../tensor/quantized.js";
import { compile, floatsOf, type Session } from "../../tensor/session.js";
import type { Take } from "../code-search.js";
import type { ItemTable } from "./item-table.js";
import type { GenerativeModel } from "./model.js";
import { servingNetwork } from "./network.js";

type Sessions = Record<"encode" | "codes" | "similarity", Session>;

// Few enough that their gathered vectors stay in the processor's cache.
const candidatesPerRun = 1024;

/** Takes the vectors of each request's `history`, and its `lengths`. */
function decoderModel(model: GenerativeModel): DecoderModel {
  return (graph) => {
    const network = servingNetwork(graph, model);
    const history = quantizedInput(graph, "history", ["batch", model.historyLength, model.width]);
    const state = network.encode(dequantized(history), graph.input("lengths", "int32", ["batch"]));
    return { nextCode: (prefix) => network.codeLogProbs(state, prefix), outputs: { state } };
  };
}

export class ServingGraphs {
  private constructor(
    private readonly model: GenerativeModel,
    private readonly table: ItemTable,
    private readonly sessions: Sessions,
    private readonly decoder: Decoder,
  ) {}

  static async compile(model: GenerativeModel, table: ItemTable): Promise<ServingGraphs> {
    const { width } = model;
    const searching = decoderModel(model);
    const decoder = new Decoder(searching);
    await decoder.prepare(possibleLayouts(table));

    // Scoring starts from a state that the search, or the encoder alone, has computed.
    const scoring = new Graph();
    const scorer = servingNetwork(scoring, model);
    const given = scoring.input("state", "float32", ["batch", width]);
    const candidates = quantizedInput(scoring, "candidates", ["batch", "candidates", width]);
    const nextCode = (prefix: Value[]): Value => scorer.codeLogProbs(given, prefix);
    const sessions = {
      encode: await compile({ ...searching(new Graph()).outputs }),
      codes: await compile(exhaustiveGraph(scoring, table, nextCode)),
      similarity: await compile({
        scores: mul(scorer.similarity(given, candidates.values), candidates.scales),
      }),
    };
    return new ServingGraphs(model, table, sessions, decoder);
  }

  /** Gives `state`, [batch, width]. */
  encode(histories: number[][]): Promise<Record<string, Tensor>> {
    return this.sessions.encode.run(this.historyFeeds(histories));
  }

  /** Its outputs hold `state` too. */
  search(histories: number[][], search: BeamSearch): ReturnType<Decoder["search"]> {
    return this.decoder.search(this.historyFeeds(histories), search);
  }

  stateOf(outputs: Record<string, Tensor>, row: number): Tensor {
    const { width } = this.model;
    return {
      data: floatsOf(outputs.state).slice(row * width, (row + 1) * width),
      shape: [1, width],
    };
  }

  scoreByCodes(
    state: Tensor,
    items: Int32Array,
    levelWeights: readonly number[],
    take: Take,
  ): Promise<void> {
    const request = { modelFeeds: { state }, levelWeights };
    return scoreExhaustively(this.sessions.codes, request, items, this.table, take);
  }

  async scoreByVectors(state: Tensor, items: Int32Array, take: Take): Promise<void> {
    for (let from = 0; from < items.length; from += candidatesPerRun) {
      const vectors = this.table.vectorsOf(items.subarray(from, from + candidatesPerRun));
      const candidates = quantizedFeeds("candidates", vectors, [1, vectors.scales.length]);
      const outputs = await this.sessions.similarity.run({ state, ...candidates });
      const scores = floatsOf(outputs.scores);
      for (let at = 0; at < scores.length; at++) take(items[from + at], scores[at]);
    }
  }

  async release(): Promise<void> {
    for (const session of Object.values(this.sessions)) await session.release();
    await this.decoder.release();
  }

  private historyFeeds(histories: number[][]): Record<string, Tensor> {
    const { historyLength } = this.model;
    const items = new Int32Array(histories.length * historyLength).fill(-1);
    const lengths = Int32Array.from(histories, (history, at) => {
      const recent = history.slice(-historyLength);
      items.set(recent, at * historyLength);
      return recent.length;
    });
    return {
      ...quantizedFeeds("history", this.table.vectorsOf(items), [histories.length, historyLength]),
      lengths: { data: lengths, shape: [histories.length] },
    };
  }
}
