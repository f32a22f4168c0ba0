// The transformer block that the generative model, NOVA-BERT and GPT4Rec are built from. It has
// GPT-2's layout: attention and then a small MLP each read a normalized copy of the states, and
// add their result to them.

import type { Value } from "../tensor/graph.js";
import { attention, linear, MASKED, norm } from "../tensor/layers.js";
import { add, equal, log, mul, relu, reshape, sub, unsqueeze, where } from "../tensor/ops.js";
import type { Weights } from "../tensor/weights.js";

export interface BlockOptions {
  width: number;
  heads: number;
  dropout(x: Value): Value;
  /** The MLP's hidden width, its activation, and how large its output starts (see `linear`). */
  mlp?: { width: number; activation(x: Value): Value; gain?: number };
  /** In place of `matmul`, for the products with weights. */
  multiply?(x: Value, matrix: Value): Value;
}

/** Both are [batch, position, width]. */
export interface KeysAndValues {
  keys: Value;
  values: Value;
}

export class TransformerBlock {
  constructor(
    private readonly weights: Weights,
    private readonly layer: number,
    private readonly options: BlockOptions,
  ) {}

  /**
   * Takes and returns states [batch, position, width]. `attend` gets the normalized states, and is
   * the part in which the models differ. If it answers for only some of the positions, `residual`
   * must hold the states of just those.
   */
  forward(states: Value, attend: (normed: Value) => Value, residual = states): Value {
    const { width, dropout, mlp = { width: 2 * width, activation: relu } } = this.options;
    const attended = add(residual, dropout(attend(this.norm("attentionNorm", states))));
    const hidden = mlp.activation(this.linear("up", this.norm("feedNorm", attended), mlp.width));
    return add(attended, dropout(this.linear("down", hidden, width, mlp.gain)));
  }

  keysAndValues(normed: Value): KeysAndValues {
    return { keys: this.linear("key", normed), values: this.linear("value", normed) };
  }

  /** Ordinary multi-head attention. `bias` [batch, head, query, key] is added to its scores. */
  attend(asking: Value, { keys, values }: KeysAndValues, bias: Value): Value {
    const queries = this.linear("query", asking);
    return this.linear("mix", attention(queries, keys, values, bias, this.options.heads));
  }

  /** A bias that lowers `mask` by the logarithm of each distance, times a slope that a head learns. */
  fadeWithDistance(mask: Value, distances: Value): Value {
    const { heads } = this.options;
    const slopes = this.weights.get(`layer${this.layer}.slopes`, [heads], { fill: 1 });
    return sub(mask, mul(reshape(slopes, [heads, 1, 1]), log(add(distances, 1))));
  }

  linear(name: string, x: Value, size = this.options.width, gain?: number): Value {
    return linear(this.weights, `layer${this.layer}.${name}`, x, size, gain, this.options.multiply);
  }

  private norm(name: string, x: Value): Value {
    return norm(this.weights, `layer${this.layer}.${name}`, x);
  }
}

/**
 * Several sequences can share a row of a batch. Given the sequence that each position belongs to
 * [batch, position], this bias [batch, 1, position, position] keeps attention within each one.
 */
export function sameSequenceMask(sequences: Value): Value {
  const rows = unsqueeze(sequences, 1);
  return where(equal(unsqueeze(rows, 3), unsqueeze(rows, 2)), 0, MASKED);
}
