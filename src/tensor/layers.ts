// The layers and losses that models share. Each works on the last axis.

import type { Value } from "./graph.js";
import {
  add,
  div,
  exp,
  gatherElements,
  layerNorm,
  logSumExp,
  matmul,
  min,
  mul,
  reduceSum,
  reshape,
  softmax,
  sqrt,
  sub,
  tanh,
  transpose,
} from "./ops.js";
import type { Weights } from "./weights.js";

/** Added to a logit, it leaves a probability of exactly zero. Infinity would make NaNs. */
export const MASKED = -1e9;

function widthOf({ shape }: Value): number {
  return Number(shape.at(-1));
}

/** `gain` is about the size of an output at the start, for inputs of size 1. */
export function linear(
  weights: Weights,
  name: string,
  x: Value,
  size: number,
  gain = 0.5,
  multiply = matmul,
): Value {
  const deviation = gain / Math.sqrt(widthOf(x));
  const matrix = weights.get(`${name}.matrix`, [widthOf(x), size], { deviation });
  return add(multiply(x, matrix), weights.get(`${name}.bias`, [size], { fill: 0 }));
}

export function norm(weights: Weights, name: string, x: Value): Value {
  const scale = weights.get(`${name}.scale`, [widthOf(x)], { fill: 1 });
  return layerNorm(x, scale, weights.get(`${name}.bias`, [widthOf(x)], { fill: 0 }));
}

/** The axis must have a static size. It stays in the result, with size 1. */
export function mean(x: Value, axis: number): Value {
  return div(reduceSum(x, axis, true), Number(x.shape.at(axis)));
}

export function sigmoid(x: Value): Value {
  // Past this the power would overflow.
  return div(1, add(exp(min(mul(x, -1), 60)), 1));
}

/** In the approximation that GPT-2 was trained with. */
export function gelu(x: Value): Value {
  const inner = mul(add(x, mul(mul(mul(x, x), x), 0.044715)), Math.sqrt(2 / Math.PI));
  return mul(mul(x, 0.5), add(tanh(inner), 1));
}

/** Scales each vector to length 1. A vector of zeros stays as it is. */
export function unitLength(x: Value): Value {
  return mul(x, div(1, sqrt(add(reduceSum(mul(x, x), -1, true), 1e-12))));
}

export function attention(
  queries: Value, // [batch, query, width]
  keys: Value, // [batch, key, width]
  values: Value, // [batch, key, width]
  bias: Value, // [batch, head, query, key], or what broadcasts to it
  heads: number,
): Value {
  const size = widthOf(queries) / heads;
  const split = (x: Value, order: number[]): Value =>
    transpose(reshape(x, [0, 0, heads, size]), order);
  const scores = matmul(split(queries, [0, 2, 1, 3]), split(keys, [0, 2, 3, 1]));
  const shares = softmax(add(mul(scores, size ** -0.5), bias));
  const mixed = matmul(shares, split(values, [0, 2, 1, 3]));
  return reshape(transpose(mixed, [0, 2, 1, 3]), [0, 0, heads * size]); // [batch, query, width]
}

/** Takes logits [..., class] and int32 targets [..., 1], and returns losses [..., 1]. */
export function crossEntropy(logits: Value, targets: Value): Value {
  return sub(logSumExp(logits), gatherElements(logits, targets, -1));
}
