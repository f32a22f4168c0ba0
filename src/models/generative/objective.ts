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
  slice,
  sub,
  transpose,
  where,
} from "../../tensor/ops.js";
import type { Batch } from "./batches.js";
import { LEVELS } from "./model.js";
import type { Network } from "./network.js";
import type { ResolvedSettings } from "./settings.js";

export interface TrainingItems {
  content: Matrix; // [row, content]
  codes: Int32Array; // [row, level]
}

export interface StepShape {
  lanes: number;
  negatives: number;
  contentWidth: number;
}

/** The mean loss of a batch. Items are named by their place among the rows that it touches. */
export function batchLoss(
  graph: Graph,
  network: Network,
  learned: Value, // ["touched", width]
  { lanes, negatives, contentWidth }: StepShape,
  { historyLength, width, codeLossWeight }: ResolvedSettings,
): Value {
  const size = lanes * historyLength;
  const integers = (name: string, length: number): Value => graph.input(name, "int32", [length]);
  const content = graph.input("itemContent", "float32", ["touched", contentWidth]);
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

  const codes = graph.input("codes", "int32", [size, LEVELS]);
  const prefix: Value[] = [];
  for (let level = 0; level < LEVELS; level++) {
    const code = slice(codes, 1, level, level + 1);
    const levelLoss = crossEntropy(network.codeLogits(states, prefix), code);
    losses = add(losses, mul(levelLoss, codeLossWeight));
    prefix.push(reshape(code, [size]));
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
  const places = new Map<number, number>();
  const placeOf = (row: number): number => {
    if (!places.has(row)) places.set(row, places.size);
    return places.get(row) ?? 0;
  };
  const list = (data: Int32Array): Tensor => ({ data, shape: [data.length] });
  const placed = {
    negatives: list(negatives.map(placeOf)),
    inputs: list(batch.inputs.map(placeOf)),
    targets: list(batch.targets.map(placeOf)),
  };
  const touched = Int32Array.from(places.keys());
  const codes = new Int32Array(batch.targets.length * LEVELS).map(
    (_, at) => items.codes[batch.targets[Math.floor(at / LEVELS)] * LEVELS + (at % LEVELS)],
  );
  const feeds = {
    ...placed,
    windows: list(batch.windows),
    codes: { data: codes, shape: [batch.targets.length, LEVELS] },
    itemContent: takeRows(items.content, touched),
  };
  return { feeds, touched };
}
