// Fits the ranker by a softmax over lists of candidates, each of which holds some right items.

import { clamp } from "es-toolkit/math";
import { blend } from "../../lists/rank/signals/blend.js";
import { signalNames } from "../../lists/rank/signals.js";
import type { GenerativeModel } from "../../models/kinds/generative/model.js";
import type { OnProgress } from "../../models/learning.js";
import { finalScores, type RankerSignals } from "../../models/ranker/second-stage.js";
import { cosineSchedule, createAdamW } from "../../tensor/adamw.js";
import { Graph, type Tensor, type Value } from "../../tensor/graph.js";
import { MASKED } from "../../tensor/layers.js";
import { add, div, logSumExp, mul, reduceSum, sub } from "../../tensor/ops.js";
import type { Random } from "../../tensor/random.js";
import { floatsOf, withSession } from "../../tensor/session.js";
import { fixedWeights, TrainableWeights, type Weights } from "../../tensor/weights.js";

export type FittedRanker = Required<Pick<GenerativeModel, "secondStage" | "signals">>;

/** The right items come first. */
export interface CandidateList {
  items: Int32Array;
  rightCount: number;
  /** How many right items there are, in the list or not. */
  wantedCount: number;
  /** The share of the wrong candidates that the list has room for. */
  keptShare: number;
  similarities: Float32Array; // [item]
  /** For each of `signalNames`, its place in `values`, or -1 if it is 0 for all the items. */
  columns: Int8Array;
  values: Int16Array; // [column, item]
}

export const listLength = 128;
const listsPerStep = 32;
const [epochs, leastSteps, mostSteps, learningRate] = [10, 200, 4_000, 0.01];
/** Signals are kept as whole multiples of this, since all lists are in memory at once. */
const unit = 1 / 1024;

/** Takes [item, signal]. */
export function packSignals(signals: Float32Array): Pick<CandidateList, "columns" | "values"> {
  const width = signalNames.length;
  const count = signals.length / width;
  const columns = new Int8Array(width).fill(-1);
  const values = new Int16Array(signals.length);
  let used = 0;
  for (let signal = 0; signal < width; signal++) {
    let isUsed = false;
    for (let at = 0; at < count; at++) {
      values[used * count + at] = Math.round(
        Math.max(-32_000, Math.min(32_000, signals[at * width + signal] / unit)),
      );
      isUsed ||= values[used * count + at] !== 0;
    }
    if (isUsed) columns[signal] = used++;
  }
  return { columns, values: values.slice(0, used * count) };
}

/**
 * For a shop with too few events to fit one: what the live counts say, plus a quarter of the
 * network's score. Nothing has checked that score, and in full it would outweigh a hundred shoppers.
 */
export function unfittedRanker(lists: string[], random: Random): FittedRanker {
  const graph = new Graph();
  const [weights, signals] = [new TrainableWeights(graph, random), { names: blend.names, lists }];
  scoresIn(graph, weights, signals, [1, 1]);
  // The first input is a fifth of the network's score, which is also added whole. The second is a
  // third of a logarithm.
  weights.tensor("outputs").data.set([-0.75 * 5, 3]);
  return { secondStage: weights.stored(), signals };
}

export async function fitRanker(
  lists: CandidateList[],
  kinds: string[],
  random: Random,
  onProgress: OnProgress,
): Promise<FittedRanker> {
  const signals = { ...varyingSignals(lists), lists: kinds };
  const graph = new Graph();
  const weights = new TrainableWeights(graph, random);
  const shape = [listsPerStep, listLength];
  const scores = add(
    scoresIn(graph, weights, signals, shape),
    graph.input("offsets", "float32", shape),
  );
  const losses = mul(sub(logSumExp(scores), scores), graph.input("rightness", "float32", shape));
  const loss = div(reduceSum(reduceSum(losses, 1), 0), listsPerStep);
  const optimizer = await createAdamW(loss, weights, { weightDecay: 0.01, device: "cpu" });
  const steps = clamp(Math.ceil((epochs * lists.length) / listsPerStep), leastSteps, mostSteps);
  try {
    for (let step = 0; step < steps; step++) {
      const batch = Array.from({ length: listsPerStep }, () => lists[random.below(lists.length)]);
      const offsets = new Float32Array(listsPerStep * listLength).fill(MASKED);
      const rightness = new Float32Array(offsets.length);
      for (const [row, { items, rightCount, wantedCount, keptShare }] of batch.entries()) {
        const start = row * listLength;
        // Each wrong item also stands for those that were left out.
        offsets
          .fill(0, start, start + rightCount)
          .fill(-Math.log(keptShare), start + rightCount, start + items.length);
        // A large order counts for more than a small one, but not in proportion.
        rightness.fill(wantedCount ** -0.5, start, start + rightCount);
      }
      const feeds = {
        ...feedsOf(batch, signals, listLength),
        offsets: { data: offsets, shape },
        rightness: { data: rightness, shape },
      };
      await optimizer.step(feeds, learningRate * cosineSchedule((step + 0.5) / steps));
      onProgress(step + 1, steps);
    }
  } finally {
    await optimizer.release();
  }
  return { secondStage: weights.stored(), signals };
}

/** Each list's items, best first. */
export function rankLists(
  lists: CandidateList[],
  { secondStage, signals }: FittedRanker,
): Promise<number[][]> {
  const graph = new Graph();
  const scores = scoresIn(graph, fixedWeights(graph, secondStage), signals, ["list", "item"]);
  return withSession({ scores }, { device: "cpu" }, async (session) => {
    const ranked: number[][] = [];
    for (const list of lists) {
      const { items } = list;
      const own = floatsOf((await session.run(feedsOf([list], signals, items.length))).scores);
      // The right items stand first in a list, so a tie must not go by place.
      ranked.push(
        [...items.keys()]
          .sort((a, b) => own[b] - own[a] || items[a] - items[b])
          .map((at) => items[at]),
      );
    }
    return ranked;
  });
}

function scoresIn(
  graph: Graph,
  weights: Weights,
  signals: RankerSignals,
  shape: Value["shape"],
): Value {
  return finalScores(
    weights,
    signals,
    graph.input("similarities", "float32", shape),
    graph.input("signals", "float32", [...shape, signals.names.length]),
  );
}

/** A signal that never varies in this shop teaches nothing, and so is never worked out in service. */
function varyingSignals(lists: CandidateList[]): Omit<RankerSignals, "lists"> {
  const total = lists.reduce((sum, { items }) => sum + items.length, 0);
  const all = signalNames.map((name, signal) => {
    let [least, most, sum, squares] = [Infinity, -Infinity, 0, 0];
    for (const { items, columns, values } of lists) {
      const start = columns[signal] * items.length;
      for (let at = 0; at < (start < 0 ? 1 : items.length); at++) {
        const value = start < 0 ? 0 : values[start + at] * unit;
        least = Math.min(least, value);
        most = Math.max(most, value);
        sum += value;
        squares += value * value;
      }
    }
    const mean = sum / total;
    // A rare signal has next to no spread, and must not be blown up for that.
    const spread = Math.max(
      Math.sqrt(Math.max(0, squares / total - mean * mean)),
      (most - least) / 8,
    );
    return { name, least, most, mean, scale: 1 / spread };
  });
  const varying = all.filter(({ least, most }) => most > least);
  const column = (key: "least" | "most" | "mean" | "scale"): Float32Array =>
    Float32Array.from(varying, (one) => one[key]);
  return {
    names: varying.map(({ name }) => name),
    ranges: {
      least: column("least"),
      most: column("most"),
      mean: column("mean"),
      scale: column("scale"),
    },
  };
}

function feedsOf(
  lists: CandidateList[],
  { names }: RankerSignals,
  length: number,
): Record<string, Tensor> {
  const width = names.length;
  const places = names.map((name) => signalNames.indexOf(name));
  const [similarities, signals] = [
    new Float32Array(lists.length * length),
    new Float32Array(lists.length * length * width),
  ];
  for (const [row, { items, columns, values, similarities: own }] of lists.entries()) {
    similarities.set(own, row * length);
    for (let signal = 0; signal < width; signal++) {
      const start = columns[places[signal]] * items.length;
      for (let at = 0; start >= 0 && at < items.length; at++)
        signals[(row * length + at) * width + signal] = values[start + at] * unit;
    }
  }
  return {
    similarities: { data: similarities, shape: [lists.length, length] },
    signals: { data: signals, shape: [lists.length, length, width] },
  };
}
