// The ranker of a model that is not generative. It has no network's similarity, and goes by its signals alone.

import { createTfIdf, type Vocabulary } from "../../search/tf-idf.js";
import { Graph } from "../../tensor/graph.js";
import { mul, reduceSum } from "../../tensor/ops.js";
import { compile, floatsOf } from "../../tensor/session.js";
import { fixedWeights, type StoredWeights } from "../../tensor/weights.js";
import { termsOf } from "../content/content.js";
import { type WordRows, wordRowsOf } from "../content/word-rows.js";
import { factTablesOf } from "../facts/item-facts.js";
import type { RankedModel, RankerInputs, ServingModel } from "../serving.js";
import type { Transitions } from "../transitions.js";
import { finalScores, type RankerSignals, rankInRuns } from "./second-stage.js";

export interface StoredRanker {
  secondStage: StoredWeights;
  signals: RankerSignals;
  knowsOrders: boolean;
  vocabulary: Vocabulary;
  words: WordRows;
  eventCounts: Int32Array; // [row]
  transitions: Transitions;
}

/** `recommend` gives the lists that leave the ranker out. */
export async function loadRankerAlone(
  ranker: StoredRanker,
  itemNumbers: Int32Array,
  recommend: ServingModel["recommend"],
): Promise<RankedModel> {
  const { signals, vocabulary, knowsOrders } = ranker;
  const width = signals.names.length;
  const graph = new Graph();
  const input = graph.input("signals", "float32", ["batch", "candidates", width]);
  const zeros = mul(reduceSum(input, 2), 0);
  const scores = finalScores(fixedWeights(graph, ranker.secondStage), signals, zeros, input);
  const session = await compile({ scores });
  const tfIdf = createTfIdf(vocabulary);
  const tables = factTablesOf({ ...ranker, itemNumbers }, vocabulary);
  return {
    detailCount: 0,
    recommend,
    rankerInputs: async (): Promise<RankerInputs> => ({
      tables,
      signalNames: signals.names,
      lists: signals.lists,
      knowsOrders,
    }),
    rescore: (tasks) =>
      rankInRuns(tasks, async (run) =>
        floatsOf((await session.run({ signals: run.signals })).scores),
      ),
    update: async ({ reworded }) =>
      wordRowsOf(tfIdf(reworded.map(({ content }) => termsOf(content)))),
    release: (): Promise<void> => session.release(),
  };
}
