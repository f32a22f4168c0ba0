// The final score of an item: the network's, corrected by a small MLP over its signals.

import type { Value } from "../../../tensor/graph.js";
import { linear } from "../../../tensor/layers.js";
import { add, concat, matmul, max, mul, relu, reshape, unsqueeze } from "../../../tensor/ops.js";
import type { StoredWeights, Weights } from "../../../tensor/weights.js";

const HIDDEN = 32;
/** A masked similarity must not reach the MLP, which could turn it into a high score. */
const LARGEST = 10;

/** Of similarities [list, item] and signals [list, item, signal]. Unfitted, it changes nothing. */
export function finalScores(weights: Weights, similarities: Value, signals: Value): Value {
  const inputs = concat([max(mul(unsqueeze(similarities, 2), 0.2), -LARGEST), signals], 2);
  const features = concat([inputs, relu(linear(weights, "hidden", inputs, HIDDEN, 2))], 2);
  const outputs = weights.get("outputs", [Number(features.shape[2]), 1], { fill: 0 });
  return add(similarities, reshape(matmul(features, outputs), similarities.shape));
}

/** How many signals these weights were fitted on. */
export function signalCountOf({ outputs }: StoredWeights): number {
  return outputs.shape[0] - HIDDEN - 1;
}
