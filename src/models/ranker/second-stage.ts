// The ranker. An item's final score is the network's, corrected by a small MLP over its signals.

import { range } from "es-toolkit/math";
import { BestItems, type ScoredItem } from "../../engine/best-items.js";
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
import type { RescoreTask } from "../serving.js";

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

/** What one run scores: a part of each of some lists, all padded to one length. */
export interface RankerRun {
  /** The list that each part is of. */
  lists: number[]; // [part]
  items: Int32Array; // [part, item]
  signals: Tensor; // [part, item, signal]
}

interface Part {
  list: number;
  items: Int32Array;
  signals: Float32Array;
}

/** Gives each list's best items. Short lists share a run, and a long one takes several. */
export async function rankInRuns(
  tasks: Pick<RescoreTask, "items" | "signals" | "count">[],
  score: (run: RankerRun) => Promise<Float32Array>,
): Promise<ScoredItem[][]> {
  const best = tasks.map(({ count }) => new BestItems(count));
  const parts = tasks.flatMap(partsOf).sort((a, b) => b.items.length - a.items.length);
  while (parts.length > 0) {
    const length = Math.ceil(parts[0].items.length / rowsPerBlock) * rowsPerBlock;
    const some = parts.splice(0, Math.floor(candidatesPerRun / length));
    const scores = await score(runOf(some, length));
    for (const [place, { list, items }] of some.entries())
      for (let at = 0; at < items.length; at++)
        best[list].offer(items[at], scores[place * length + at]);
  }
  return best.map((own) => own.best());
}

function partsOf({ items, signals }: Omit<Part, "list">, list: number): Part[] {
  const width = signals.length / items.length;
  return range(0, items.length, candidatesPerRun).map((from) => ({
    list,
    items: items.subarray(from, from + candidatesPerRun),
    signals: signals.subarray(from * width, (from + candidatesPerRun) * width),
  }));
}

function runOf(parts: Part[], length: number): RankerRun {
  const width = parts[0].signals.length / parts[0].items.length;
  const items = new Int32Array(parts.length * length).fill(-1);
  const data = new Float32Array(items.length * width);
  for (const [place, part] of parts.entries()) {
    items.set(part.items, place * length);
    data.set(part.signals, place * length * width);
  }
  return {
    lists: parts.map(({ list }) => list),
    items,
    signals: { data, shape: [parts.length, length, width] },
  };
}
