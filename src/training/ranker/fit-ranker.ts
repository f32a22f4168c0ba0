// Fits the second stage by a softmax over lists of candidates, each of which holds one right item.

import { signalNames } from "../../lists/rank/signals.js";
import { finalScores } from "../../models/kinds/generative/second-stage.js";
import type { OnProgress } from "../../models/learning.js";
import { cosineSchedule, createAdamW } from "../../tensor/adamw.js";
import { Graph, type Tensor, type Value } from "../../tensor/graph.js";
import { crossEntropy } from "../../tensor/layers.js";
import { indicesBelow, type Matrix, takeRows } from "../../tensor/matrix.js";
import { cast, div, gatherElements, less, reduceSum } from "../../tensor/ops.js";
import type { Random } from "../../tensor/random.js";
import { intsOf, withSession } from "../../tensor/session.js";
import {
  fixedWeights,
  type StoredWeights,
  TrainableWeights,
  type Weights,
} from "../../tensor/weights.js";

export const listLength = 128;
const listsPerStep = 64;
const [epochs, mostSteps, learningRate] = [4, 1_200, 0.02];

/** The right item is the first of its list. A place that pads has a similarity of `MASKED`. */
export interface CandidateLists {
  similarities: Matrix; // [list, item]
  signals: Matrix; // [list, item * signal]
}

export function unfittedSecondStage(random: Random): StoredWeights {
  const graph = new Graph();
  const weights = new TrainableWeights(graph, random);
  scoresIn(graph, weights);
  return weights.stored();
}

export async function fitSecondStage(
  lists: CandidateLists,
  random: Random,
  onProgress: OnProgress,
): Promise<StoredWeights> {
  const graph = new Graph();
  const weights = new TrainableWeights(graph, random);
  const losses = crossEntropy(scoresIn(graph, weights), firstPlaces(graph));
  const loss = div(reduceSum(reduceSum(losses, 1), 0), listsPerStep);
  const optimizer = await createAdamW(loss, weights, { weightDecay: 0.01, device: "cpu" });
  const [count] = lists.similarities.shape;
  const steps = Math.min(mostSteps, Math.ceil((epochs * count) / listsPerStep));
  try {
    for (let step = 0; step < steps; step++) {
      const batch = new Int32Array(listsPerStep).map(() => random.below(count));
      const rate = learningRate * cosineSchedule((step + 0.5) / steps);
      await optimizer.step(feedsOf(lists, batch), rate);
      onProgress(step + 1, steps);
    }
  } finally {
    await optimizer.release();
  }
  return weights.stored();
}

/** For each of the lists, how many of its items score more than the right one. */
export function positionsIn(lists: CandidateLists, secondStage: StoredWeights): Promise<number[]> {
  const graph = new Graph();
  const scores = scoresIn(graph, fixedWeights(graph, secondStage));
  const isAhead = less(gatherElements(scores, firstPlaces(graph), 1), scores);
  const positions = cast(reduceSum(cast(isAhead, "float32"), 1), "int32");
  return withSession({ positions }, { device: "cpu" }, async (session) => {
    const [count] = lists.similarities.shape;
    const all: number[] = [];
    for (let first = 0; first < count; first += listsPerStep) {
      const batch = indicesBelow(listsPerStep).map((at) => (first + at) % count);
      all.push(...intsOf((await session.run(feedsOf(lists, batch))).positions));
    }
    return all.slice(0, count);
  });
}

function scoresIn(graph: Graph, weights: Weights): Value {
  return finalScores(
    weights,
    graph.input("similarities", "float32", [listsPerStep, listLength]),
    graph.input("signals", "float32", [listsPerStep, listLength, signalNames.length]),
  );
}

function firstPlaces(graph: Graph): Value {
  return graph.constant(new Int32Array(listsPerStep), [listsPerStep, 1]);
}

function feedsOf(lists: CandidateLists, rows: Int32Array): Record<string, Tensor> {
  const shape = [rows.length, listLength, signalNames.length];
  return {
    similarities: takeRows(lists.similarities, rows),
    signals: { data: takeRows(lists.signals, rows).data, shape },
  };
}
