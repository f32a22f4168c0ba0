// The parts of RQ-VAE and UniTok. One MLP compresses an item's content to a short vector, the
// latent. Quantizers turn that into codes, from which a second MLP must restore the content.

import type { Value } from "../tensor/graph.js";
import { linear, unitLength } from "../tensor/layers.js";
import {
  add,
  concat,
  gather,
  mul,
  reduceSum,
  relu,
  reshape,
  stopGradient,
  sub,
} from "../tensor/ops.js";
import type { Weights } from "../tensor/weights.js";
import { nearestCenter } from "./residual-k-means.js";

export const LATENT_WIDTH = 32;
const HIDDEN_WIDTHS = [256, 128];
const COMMITMENT = 0.25;

export interface CodeShape {
  levels: number;
  codebookSize: number;
}

export interface Quantized {
  /** The sum of the chosen centers, with the gradient of the latent. */
  value: Value; // [item, latent]
  codes: Value; // [item, level]
  /** Each level's input: what the levels before it left unexplained. */
  residuals: Value[]; // [level][item, latent]
  /** Codebook and commitment losses together. */
  losses: Value; // [item, 1]
}

/** The latent has length 1, or training could lower the quantization losses by shrinking it. */
export function encodeLatent(weights: Weights, content: Value): Value {
  const scaled = mul(unitLength(content), Math.sqrt(Number(content.shape[1])));
  return unitLength(mlp(weights, "encoder", scaled, [...HIDDEN_WIDTHS, LATENT_WIDTH]));
}

/** [item, 1] */
export function reconstructionLosses(weights: Weights, latent: Value, content: Value): Value {
  const widths = [...HIDDEN_WIDTHS.toReversed(), Number(content.shape[1])];
  const decoded = mlp(weights, "decoder", mul(latent, Math.sqrt(LATENT_WIDTH)), widths);
  return squares(sub(mul(decoded, widths[widths.length - 1] ** -0.5), unitLength(content)));
}

export function codebookName(quantizer: string, level: number): string {
  return `${quantizer}.codebook${level}`;
}

export function quantizeLatent(
  weights: Weights,
  name: string,
  latent: Value,
  { levels, codebookSize }: CodeShape,
): Quantized {
  const residuals = [latent];
  const codes: Value[] = [];
  const losses: Value[] = [];
  for (let level = 0; level < levels; level++) {
    const centers = weights.get(codebookName(name, level), [codebookSize, LATENT_WIDTH], {
      fill: 0,
    });
    const residual = residuals[level];
    codes.push(nearestCenter(residual, centers).codes);
    const chosen = gather(centers, reshape(codes[level], [-1]));
    const left = sub(residual, stopGradient(chosen));
    losses.push(add(squares(sub(stopGradient(residual), chosen)), mul(squares(left), COMMITMENT)));
    residuals.push(left);
  }
  return {
    value: sub(latent, stopGradient(residuals[levels])),
    codes: concat(codes, 1),
    residuals: residuals.slice(0, levels),
    losses: losses.reduce((sum, loss) => add(sum, loss)),
  };
}

function mlp(weights: Weights, name: string, input: Value, widths: number[]): Value {
  return widths.reduce((x, width, layer) => {
    const y = linear(weights, `${name}${layer}`, x, width, 1);
    return layer + 1 < widths.length ? relu(y) : y;
  }, input);
}

function squares(x: Value): Value {
  return reduceSum(mul(x, x), 1, true);
}
