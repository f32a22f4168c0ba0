// The generative model's compiled graphs, and what each is fed.

import { possibleLayouts } from "../../engine/beam-search.js";
import { Decoder, type DecoderModel } from "../../engine/decoder.js";
import { exhaustiveGraph, scoreExhaustively } from "../../engine/exhaustive.js";
import type { BeamSearch } from "../../engine/search-feeds.js";
import { Graph, type Tensor, type Value } from "../../tensor/graph.js";
import { gather } from "../../tensor/ops.js";
import { compile, floatsOf, type Session } from "../../tensor/session.js";
import type { Take } from "../code-search.js";
import type { ItemTable } from "./item-table.js";
import type { GenerativeModel } from "./model.js";
import { servingNetwork } from "./network.js";

type Sessions = Record<"encode" | "codes" | "similarity", Session>;

// Few enough that their gathered vectors stay in the processor's cache.
const candidatesPerRun = 2048;

/** Takes `vectors`, and each request's `history` of their rows with its `lengths`. */
export function decoderModel(model: GenerativeModel): DecoderModel {
  return (graph) => {
    const network = servingNetwork(graph, model);
    const vectors = graph.input("vectors", "float32", ["rows", model.width]);
    const history = graph.input("history", "int32", ["batch", model.historyLength]);
    const state = network.encode(
      gather(vectors, history),
      graph.input("lengths", "int32", ["batch"]),
    );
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
    const candidates = gather(
      scoring.input("vectors", "float32", ["rows", width]),
      scoring.input("candidates", "int32", ["batch", "candidates"]),
    );
    const nextCode = (prefix: Value[]): Value => scorer.codeLogProbs(given, prefix);
    const sessions = {
      encode: await compile({ ...searching(new Graph()).outputs }),
      codes: await compile(exhaustiveGraph(scoring, table, nextCode)),
      similarity: await compile({ scores: scorer.similarity(given, candidates) }),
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
    const vectors = this.table.vectorTensor();
    for (let from = 0; from < items.length; from += candidatesPerRun) {
      const data = this.table.rowsOf(items.subarray(from, from + candidatesPerRun));
      const candidates = { data, shape: [1, data.length] };
      const outputs = await this.sessions.similarity.run({ state, vectors, candidates });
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
    const rows = new Int32Array(histories.length * historyLength);
    const lengths = Int32Array.from(histories, (history, at) => {
      const recent = history.slice(-historyLength);
      rows.set(this.table.rowsOf(recent), at * historyLength);
      return recent.length;
    });
    return {
      vectors: this.table.vectorTensor(),
      history: { data: rows, shape: [histories.length, historyLength] },
      lengths: { data: lengths, shape: [histories.length] },
    };
  }
}
