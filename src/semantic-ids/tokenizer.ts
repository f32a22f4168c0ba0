// A tokenizer gives an item its semantic ID: a few codes, coarse to fine, that like items share.

import type { Value } from "../tensor/graph.js";
import { unitLength } from "../tensor/layers.js";
import type { Matrix } from "../tensor/matrix.js";
import { fixedWeights, type StoredWeights } from "../tensor/weights.js";
import { encodeLatent } from "./autoencoder.js";
import { quantize } from "./residual-k-means.js";
import { type Mixture, route } from "./unitok.js";

export type Tokenizer =
  | { kind: "centers"; codebooks: Matrix[] /* [level][code, content] */ }
  | { kind: "autoencoder"; mixture: Mixture; weights: StoredWeights };

/** The int32 codes [item, level] of content [item, content]. Run it on the CPU. */
export function codesOf(tokenizer: Tokenizer, content: Value): Value {
  const { graph } = content;
  if (tokenizer.kind === "centers") {
    const codebooks = tokenizer.codebooks.map(({ data, shape }) => graph.constant(data, shape));
    return quantize(unitLength(content), codebooks);
  }
  const weights = fixedWeights(graph, tokenizer.weights);
  return route(weights, encodeLatent(weights, content), tokenizer.mixture).ids;
}

/** How many codes each level of its IDs can take. */
export function levelSizes(tokenizer: Tokenizer): number[] {
  if (tokenizer.kind === "centers") return tokenizer.codebooks.map(({ shape }) => shape[0]);
  const { experts, activeExperts, levels, codebookSize } = tokenizer.mixture;
  return [...Array(activeExperts).fill(experts), ...Array(levels).fill(codebookSize)];
}
