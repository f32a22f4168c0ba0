// A fitted tokenizer as plain data, and the codes that it gives to content.

import { Graph, type Value } from "../tensor/graph.js";
import { mean, unitLength } from "../tensor/layers.js";
import { type Matrix, matrixOf } from "../tensor/matrix.js";
import { sub } from "../tensor/ops.js";
import { withSession } from "../tensor/session.js";
import { fixedWeights, type StoredWeights } from "../tensor/weights.js";
import { encodeLatent } from "./autoencoder.js";
import { quantize } from "./residual-k-means.js";
import { type Mixture, route } from "./unitok.js";

export type Tokenizer = Fitted & {
  /** Taken off content first, so that a domain far from those that it learned spreads over its codes. */
  offset?: Matrix; // [1, content]
};

type Fitted =
  | { kind: "centers"; codebooks: Matrix[] /* [level][code, content] */ }
  | { kind: "autoencoder"; mixture: Mixture; weights: StoredWeights };

/** The int32 codes [item, level] of content [item, content]. Run it on the CPU. */
export function codesOf(tokenizer: Tokenizer, given: Value): Value {
  const { graph } = given;
  const { offset } = tokenizer;
  const content = offset
    ? sub(unitLength(given), graph.constant(offset.data, offset.shape))
    : given;
  if (tokenizer.kind === "centers") {
    const codebooks = tokenizer.codebooks.map(({ data, shape }) => graph.constant(data, shape));
    return quantize(unitLength(content), codebooks);
  }
  const weights = fixedWeights(graph, tokenizer.weights);
  return route(weights, encodeLatent(weights, content), tokenizer.mixture).ids;
}

/** The same tokenizer, with the mean of this content [item, content] as its offset. */
export async function centeredOn(tokenizer: Tokenizer, content: Matrix): Promise<Tokenizer> {
  const offset = mean(unitLength(new Graph().input("content", "float32", content.shape)), 0);
  const found = await withSession({ offset }, { device: "cpu" }, (session) =>
    session.run({ content }),
  );
  return { ...tokenizer, offset: matrixOf(found.offset) };
}

/** How many codes each level of its IDs can take. */
export function levelSizes(tokenizer: Tokenizer): number[] {
  if (tokenizer.kind === "centers") return tokenizer.codebooks.map(({ shape }) => shape[0]);
  const { experts, activeExperts, levels, codebookSize } = tokenizer.mixture;
  return [...Array(activeExperts).fill(experts), ...Array(levels).fill(codebookSize)];
}
