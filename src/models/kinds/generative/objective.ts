// What training minimizes: a sampled softmax over items, plus the cross-entropy of their codes.

import { type Graph, type Tensor, type Value, vectorOf } from "../../../tensor/graph.js";
import { crossEntropy } from "../../../tensor/layers.js";
import { type Matrix, takeRows } from "../../../tensor/matrix.js";
import { add, gather, mul, reshape } from "../../../tensor/ops.js";
import { type Histories, weightOf } from "../../histories.js";
import type { Lanes } from "../../lanes.js";
import { sampledLosses, TouchedRows, weightedMean } from "../../sampled-softmax.js";
import { sameSequenceMask } from "../../transformer.js";
import { codePrior } from "./code-prior.js";
import type { Network } from "./network.js";
import type { ResolvedSettings } from "./settings.js";

export interface TrainingItems {
  content: Matrix; // [row, content]
  codes: Int32Array; // [row, level]
  eventCounts: Int32Array; // [row]
}

export interface StepShape {
  lanes: number;
  negatives: number;
}

/** The mean loss of a batch. Its inputs name items by the numbers that `TouchedRows` gave them. */
export function batchLoss(
  graph: Graph,
  network: Network,
  learned: Value, // ["touched", width]
  items: TrainingItems,
  { lanes, negatives }: StepShape,
  { historyLength, width, levels, codebookSize, codeLossWeight }: ResolvedSettings,
): Value {
  const size = lanes * historyLength;
  const integers = (name: string, length: number): Value => graph.input(name, "int32", [length]);
  const content = graph.input("itemContent", "float32", ["touched", items.content.shape[1]]);
  const vectors = network.itemVectors(content, learned);

  const inputs = reshape(gather(vectors, integers("inputs", size)), [lanes, historyLength, width]);
  const mask = sameSequenceMask(reshape(integers("windows", size), [lanes, historyLength]));
  const states = reshape(network.states(inputs, { mask }), [size, width]);

  let losses = sampledLosses(network.query(states), vectors, negatives);
  const prior = codePrior(graph, items.codes, items.eventCounts, codebookSize);
  const prefix: Value[] = [];
  for (let level = 0; level < levels; level++) {
    // One input for each level, since WebGPU cannot slice int32.
    const codes = integers(`codes${level}`, size);
    const logits = network.codeLogits(states, prefix, prior);
    const levelLoss = crossEntropy(logits, reshape(codes, [size, 1]));
    losses = add(losses, mul(levelLoss, codeLossWeight));
    prefix.push(codes);
  }

  return weightedMean(losses);
}

/** The inputs of `batchLoss`, and the rows that it touches. `negatives` are distinct rows. */
export function batchFeeds(
  histories: Histories,
  { events, windows }: Lanes,
  negatives: Int32Array,
  items: TrainingItems,
): { feeds: Record<string, Tensor>; touched: Int32Array } {
  const levels = items.codes.length / items.eventCounts.length;
  const rows = new TouchedRows(negatives);
  const targets = events.map((event) => histories.items[event + 1]);
  const importanceOf = (event: number, at: number): number =>
    windows[at] > 0 ? weightOf(histories, event + 1) : 0;
  const feeds: Record<string, Tensor> = {
    inputs: vectorOf(events.map((event) => rows.placeOf(histories.items[event]))),
    targets: vectorOf(targets.map((row) => rows.placeOf(row))),
    windows: vectorOf(windows),
    importance: vectorOf(Float32Array.from(events, importanceOf)),
  };
  for (let level = 0; level < levels; level++) {
    feeds[`codes${level}`] = vectorOf(targets.map((row) => items.codes[row * levels + level]));
  }
  const touched = rows.all();
  return { feeds: { ...feeds, itemContent: takeRows(items.content, touched) }, touched };
}
