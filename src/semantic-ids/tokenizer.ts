// A tokenizer gives an item its semantic ID: a few codes, coarse to fine, that like items share.

import type { Tensor, Value } from "../tensor/graph.js";
import { unitLength } from "../tensor/layers.js";
import type { Matrix } from "../tensor/matrix.js";
import { add, matmul, sub } from "../tensor/ops.js";
import { fixedWeights, type StoredWeights } from "../tensor/weights.js";
import { encodeLatent } from "./autoencoder.js";
import { quantize } from "./residual-k-means.js";
import { type Mixture, route } from "./unitok.js";

/** `hasSeenEvents` marks one that was borrowed from a model whose IDs had learned from events. */
export type Tokenizer = Quantizer & { hasSeenEvents?: boolean };

type Quantizer =
  | { kind: "centers"; codebooks: Matrix[] /* [level][code, content] */ }
  /** Its centers lie among a network's item vectors, to which `projection` and `origin` take the content. */
  | { kind: "learned"; codebooks: Matrix[]; projection: Matrix; origin: Tensor<Float32Array> }
  | {
      kind: "autoencoder";
      mixture: Mixture;
      weights: StoredWeights;
      /** The means of a catalog that it was not fitted on. See recentering.ts. */
      centers?: Record<"content" | "latent", Matrix>;
    };

/** The int32 codes [item, level] of content [item, content]. Run it on the CPU. */
export function codesOf(tokenizer: Tokenizer, content: Value): Value {
  const { graph } = content;
  const constant = ({ data, shape }: Tensor<Float32Array>): Value => graph.constant(data, shape);
  if (tokenizer.kind === "centers")
    return quantize(unitLength(content), tokenizer.codebooks.map(constant));
  if (tokenizer.kind === "learned") {
    const projected = matmul(unitLength(content), constant(tokenizer.projection));
    return quantize(
      unitLength(add(projected, constant(tokenizer.origin))),
      tokenizer.codebooks.map(constant),
    );
  }
  const weights = fixedWeights(graph, tokenizer.weights);
  const { centers, mixture } = tokenizer;
  if (!centers) return route(weights, encodeLatent(weights, content), mixture).ids;
  const latent = encodeLatent(weights, sub(unitLength(content), constant(centers.content)));
  return route(weights, unitLength(sub(latent, constant(centers.latent))), mixture).ids;
}

/** How many codes each level of its IDs can take. */
export function levelSizes(tokenizer: Tokenizer): number[] {
  if ("codebooks" in tokenizer) return tokenizer.codebooks.map(({ shape }) => shape[0]);
  const { experts, activeExperts, levels, codebookSize } = tokenizer.mixture;
  return [...Array(activeExperts).fill(experts), ...Array(levels).fill(codebookSize)];
}
