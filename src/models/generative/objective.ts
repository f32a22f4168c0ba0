// What training minimizes: a sampled softmax over items, plus the cross-entropy of their codes.

import type { Graph, Tensor, Value } from "../../tensor/graph.js";
import { crossEntropy, MASKED } from "../../tensor/layers.js";
import { type Matrix, takeRows } from "../../tensor/matrix.js";
import {
  add,
  cast,
  concat,
  div,
  equal,
  gather,
  less,
  logSumExp,
  matmul,
  mul,
  reduceSum,
  reshape,
  sub,
  transpose,
  where,
} from "../../tensor/ops.js";
import type { Batch } from "./batches.js";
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

/** The mean loss of a batch. Items are named by their place among the rows that it touches. */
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

  const windows = integers("windows", size);
  const isSameWindow = equal(
    reshape(windows, [lanes, 1, historyLength, 1]),
    reshape(windows, [lanes, 1, 1, historyLength]),
  );
  const inputs = reshape(gather(vectors, integers("inputs", size)), [lanes, historyLength, width]);
  const mask = where(isSameWindow, 0, MASKED);
  const states = reshape(network.states(inputs, { mask }), [size, width]);

  const queries = network.query(states);
  const targets = integers("targets", size);
  const right = reduceSum(mul(queries, gather(vectors, targets)), 1, true);
  const others = matmul(queries, transpose(gather(vectors, integers("negatives", negatives))));
  // The negatives come first among the touched rows. A target that is one of them counts once.
  const repeat = where(less(reshape(targets, [size, 1]), negatives), MASKED, 0);
  let losses = sub(logSumExp(concat([add(right, repeat), logSumExp(others)], 1)), right);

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

  const counted = cast(less(0, windows), "float32");
  return div(reduceSum(mul(reshape(losses, [size]), counted), 0), reduceSum(counted, 0));
}

/** The inputs of `batchLoss`, and the rows that it touches. `negatives` are distinct rows. */
export function batchFeeds(
  batch: Batch,
  negatives: Int32Array,
  items: TrainingItems,
): { feeds: Record<string, Tensor>; touched: Int32Array } {
  const levels = items.codes.length / items.eventCounts.length;
  const places = new Map<number, number>();
  const placeOf = (row: number): number => {
    if (!places.has(row)) places.set(row, places.size);
    return places.get(row) ?? 0;
  };
  const list = (data: Int32Array): Tensor => ({ data, shape: [data.length] });
  const feeds: Record<string, Tensor> = {
    negatives: list(negatives.map(placeOf)),
    inputs: list(batch.inputs.map(placeOf)),
    targets: list(batch.targets.map(placeOf)),
    windows: list(batch.windows),
  };
  for (let level = 0; level < levels; level++) {
    feeds[`codes${level}`] = list(batch.targets.map((row) => items.codes[row * levels + level]));
  }
  const touched = Int32Array.from(places.keys());
  return { feeds: { ...feeds, itemContent: takeRows(items.content, touched) }, touched };
}
