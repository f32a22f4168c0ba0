// What training minimizes: for the network a sampled softmax over items, and for the decoder the
// cross-entropy of their codes.

import type { Value } from "../../../tensor/graph.js";
import { crossEntropy, unitLength } from "../../../tensor/layers.js";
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
import type { FirstStage } from "./model.js";
import type { Network } from "./network.js";
import { featureCountOf, type StepLayout } from "./steps.js";

/** The mean loss of a batch, whose items have `vectors` ["touched", width]. */
export function itemLoss(
  network: Network,
  vectors: Value,
  layout: StepLayout,
  shape: BatchShape,
): Value {
  const { states, weights } = questionsIn(network, vectors, layout, shape);
  const losses = sampledLosses(network.query(states), vectors, shape.negatives, shape.targets);
  return meanOf(reduceSum(mul(losses, weights), 1, true), weights);
}

/** Adds the inputs `firstCodes`, of all of a question's targets, and for each level the code of its first. */
export function codeLoss(
  network: Network,
  vectors: Value,
  {
    settings,
    codes,
    eventCounts,
    layout,
  }: Pick<FirstStage, "settings" | "codes" | "eventCounts"> & { layout: StepLayout },
  shape: BatchShape,
): Value {
  const { graph } = vectors;
  const { states, weights } = questionsIn(network, vectors, layout, shape);
  const [questions] = states.shape;
  const prior = codePrior(graph, codes, eventCounts, settings);
  const levels = Array.from({ length: settings.levels }, (_, level) =>
    graph.input(`codes${level}`, "int32", [questions]),
  );
  const losses = levels.map((own, level) => {
    const logits = network.codeLogits(states, levels.slice(0, level), prior);
    const targets =
      level === 0
        ? graph.input("firstCodes", "int32", weights.shape)
        : reshape(own, [questions, 1]);
    return reduceSum(mul(crossEntropy(logits, targets), weights), 1, true);
  });
  return meanOf(
    losses.reduce((sum, one) => add(sum, one)),
    weights,
  );
}

function meanOf(losses: Value, weights: Value): Value {
  const total = (all: Value): Value => reduceSum(reduceSum(all, 1), 0);
  // A batch of orders with one line each, and no earlier ones, asks nothing.
  return div(total(losses), add(total(weights), 1e-6));
}

/** Adds the inputs that `Batches` feeds. Gives `states` [question, width] and `weights` [question, target]. */
function questionsIn(
  network: Network,
  vectors: Value,
  layout: StepLayout,
  { lanes, length, lines, targets, carts }: BatchShape,
): { states: Value; weights: Value } {
  const { graph } = vectors;
  const [size, width] = [lanes * length, Number(vectors.shape[1])];
  /** [set, width] */
  const pooled = (name: string, count: number, most: number): Value => {
    const members = gather(vectors, graph.input(name, "int32", [count, most]));
    if (most === 1) return reshape(members, [count, width]);
    const weights = graph.input(`${name}.weights`, "float32", [count, most]);
    return unitLength(reduceSum(mul(members, unsqueeze(weights, 2)), 1));
  };

  const inputs = reshape(pooled("inputs", size, lines), [lanes, length, width]);
  const mask = sameSequenceMask(graph.input("windows", "int32", [lanes, length]));
  const features = graph.input("features", "float32", [lanes, length, featureCountOf(layout)]);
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

  return { states, weights: graph.input("targets.weights", "float32", [size + carts, targets]) };
}
