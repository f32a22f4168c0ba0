// What training minimizes: a sampled softmax over items, plus the cross-entropy of their codes.

import type { Graph, Value } from "../../../tensor/graph.js";
import { crossEntropy, unitLength } from "../../../tensor/layers.js";
import type { Matrix } from "../../../tensor/matrix.js";
import {
  add,
  concat,
  div,
  gather,
  mul,
  reduceSum,
  reshape,
  unsqueeze,
} from "../../../tensor/ops.js";
import { sampledLosses } from "../../sampled-softmax.js";
import { sameSequenceMask } from "../../transformer.js";
import { type BatchShape, mostInCart } from "./batches.js";
import { codePrior } from "./code-prior.js";
import type { Network } from "./network.js";
import type { ResolvedSettings } from "./settings.js";
import { featureCountOf, type StepLayout } from "./steps.js";

export interface TrainingItems {
  content: Matrix; // [row, content]
  codes: Int32Array; // [row, level]
  eventCounts: Int32Array; // [row]
  layout: StepLayout;
}

/** The mean loss of a batch. Its inputs are those of `batchOf`, the items' content, and their codes. */
export function batchLoss(
  graph: Graph,
  network: Network,
  learned: Value, // ["touched", width]
  items: TrainingItems,
  { lanes, length, negatives, lines, targets, carts }: BatchShape,
  { width, levels, codebookSize, codeLossWeight }: ResolvedSettings,
): Value {
  const size = lanes * length;
  const content = graph.input("itemContent", "float32", ["touched", items.content.shape[1]]);
  const vectors = network.itemVectors(content, learned);
  /** [set, width] */
  const pooled = (name: string, count: number, most: number): Value => {
    const members = gather(vectors, graph.input(name, "int32", [count, most]));
    if (most === 1) return reshape(members, [count, width]);
    const weights = graph.input(`${name}.weights`, "float32", [count, most]);
    return unitLength(reduceSum(mul(members, unsqueeze(weights, 2)), 1));
  };

  const inputs = reshape(pooled("inputs", size, lines), [lanes, length, width]);
  const mask = sameSequenceMask(graph.input("windows", "int32", [lanes, length]));
  const features = graph.input("features", "float32", [
    lanes,
    length,
    featureCountOf(items.layout),
  ]);
  let states = reshape(network.states(inputs, { mask, features }), [size, width]);
  if (carts > 0) {
    const before = gather(states, graph.input("cartStates", "int32", [carts]));
    const known = mul(before, graph.input("hasHistory", "float32", [carts, 1]));
    const sizes = graph.input("cartSizes", "float32", [carts, 1]);
    states = concat(
      [states, network.cartState(known, pooled("carts", carts, mostInCart), sizes)],
      0,
    );
  }

  const questions = size + carts;
  const weights = graph.input("targets.weights", "float32", [questions, targets]);
  const importance = reduceSum(weights, 1, true); // [question, 1]
  const itemLosses = sampledLosses(network.query(states), vectors, negatives, targets);
  let losses = reduceSum(mul(itemLosses, weights), 1, true);
  const prior = codePrior(graph, items.codes, items.eventCounts, codebookSize);
  const prefix: Value[] = [];
  for (let level = 0; level < levels; level++) {
    // One input for each level, since WebGPU cannot slice int32.
    const codes = graph.input(`codes${level}`, "int32", [questions]);
    const logits = network.codeLogits(states, prefix, prior);
    const levelLoss = crossEntropy(logits, reshape(codes, [questions, 1]));
    losses = add(losses, mul(mul(levelLoss, importance), codeLossWeight));
    prefix.push(codes);
  }
  const total = (column: Value): Value => reduceSum(reshape(column, [questions]), 0);
  // A batch of orders with one line each, and no earlier ones, asks nothing.
  return div(total(losses), add(total(importance), 1e-6));
}
