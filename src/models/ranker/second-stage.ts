// The ranker. An item's final score is the network's, corrected by a small MLP over its signals.

import type { Tensor, Value } from "../../tensor/graph.js";
import { linear } from "../../tensor/layers.js";
import {
  add,
  concat,
  matmul,
  max,
  min,
  mul,
  relu,
  reshape,
  sub,
  unsqueeze,
} from "../../tensor/ops.js";
import type { Weights } from "../../tensor/weights.js";

export interface RankerSignals {
  /** In the order in which the ranker reads them. */
  names: string[];
  /** The kinds of list that it was fitted for. */
  lists: string[];
  /** Of each signal in the fitting. One beyond its range is read as at its end. */
  ranges?: Record<"least" | "most" | "mean" | "scale", Float32Array>;
}

/** A model of format 1 does not name its signals. They are these. */
export const firstSignals: RankerSignals = {
  names: [
    "follows the last item",
    "follows the history",
    "words shared with the last item",
    "words shared with the history",
    "attributes shared with the last item",
    "attributes shared with the history",
    "popularity",
    "the history's length",
  ],
  lists: ["forYou", "similar"],
};

const hiddenWidth = 32;
// Few enough that their gathered vectors stay in the processor's cache.
const candidatesPerRun = 1024;
// The runtime rounds the rows left over after whole blocks differently, which would reorder ties.
const rowsPerBlock = 4;

/** Of similarities [list, item] and signals [list, item, signal]. Unfitted, it changes nothing. */
export function finalScores(
  weights: Weights,
  { ranges }: RankerSignals,
  similarities: Value,
  signals: Value,
): Value {
  let scaled = signals;
  if (ranges) {
    const [least, most, mean, scale] = [ranges.least, ranges.most, ranges.mean, ranges.scale].map(
      (row) => signals.graph.constant(row),
    );
    scaled = mul(sub(min(max(signals, least), most), mean), scale);
  }
  const inputs = concat([mul(unsqueeze(similarities, 2), 0.2), scaled], 2);
  const features = concat([inputs, relu(linear(weights, "hidden", inputs, hiddenWidth, 1))], 2);
  const outputs = weights.get("outputs", [Number(features.shape[2]), 1], { fill: 0 });
  return add(similarities, reshape(matmul(features, outputs), similarities.shape));
}

/** Cuts items and their signals [item, signal] into padded runs. The first `count` of a run are real. */
export function* inWholeBlocks(
  items: Int32Array,
  signals: Float32Array,
): Generator<{ items: Int32Array; count: number; signals: Tensor }> {
  const width = signals.length / items.length;
  for (let from = 0; from < items.length; from += candidatesPerRun) {
    const count = Math.min(candidatesPerRun, items.length - from);
    const some = new Int32Array(Math.ceil(count / rowsPerBlock) * rowsPerBlock).fill(items[from]);
    some.set(items.subarray(from, from + count));
    const data = new Float32Array(some.length * width);
    data.set(signals.subarray(from * width, (from + count) * width));
    yield { items: some, count, signals: { data, shape: [1, some.length, width] } };
  }
}
