// Suits an autoencoder to a catalog unlike those that it was fitted on, with no training. Such a
// catalog's items all look alike to it, and crowd into a few codes. Taking off their mean spreads them.

import { Graph } from "../tensor/graph.js";
import { mean, unitLength } from "../tensor/layers.js";
import { type Matrix, matrixOf } from "../tensor/matrix.js";
import { sub } from "../tensor/ops.js";
import { intsOf, runOnce } from "../tensor/session.js";
import { fixedWeights } from "../tensor/weights.js";
import { encodeLatent } from "./autoencoder.js";
import { codesOf, levelSizes, type Tokenizer } from "./tokenizer.js";

/** A catalog is crowded if it spreads over less than this share of the codes that it could fill. */
const crowdedShare = 0.25;
const itemsPerCode = 4;

/** Gives the same tokenizer back unless `sample` [item, content] is crowded, and a new center cures that. */
export async function suitedTo(tokenizer: Tokenizer, sample: Matrix): Promise<Tokenizer> {
  if (tokenizer.kind !== "autoencoder" || tokenizer.centers) return tokenizer;
  const { activeExperts, codebookSize } = tokenizer.mixture;
  const input = new Graph().input("sample", "float32", sample.shape);
  const spreadUnder = async (one: Tokenizer): Promise<number> => {
    const { codes } = await runOnce({ codes: codesOf(one, input) }, { sample }, { device: "cpu" });
    return spreadOf(intsOf(codes), levelSizes(one).length, activeExperts + 1);
  };
  const before = await spreadUnder(tokenizer);
  const room = Math.min(codebookSize, sample.shape[0] / itemsPerCode);
  if (before >= crowdedShare * room) return tokenizer;

  const content = mean(unitLength(input), 0);
  const weights = fixedWeights(input.graph, tokenizer.weights);
  const latent = mean(encodeLatent(weights, sub(unitLength(input), content)), 0);
  const means = await runOnce({ content, latent }, { sample }, { device: "cpu" });
  const centers = { content: matrixOf(means.content), latent: matrixOf(means.latent) };
  const moved = { ...tokenizer, centers };
  return (await spreadUnder(moved)) > 2 * before ? moved : tokenizer;
}

/** How many prefixes of this length are in use, if all were used alike: their perplexity. */
function spreadOf(codes: Int32Array, levels: number, length: number): number {
  const shares = new Map<string, number>();
  for (let at = 0; at < codes.length; at += levels) {
    const prefix = codes.subarray(at, at + length).join();
    shares.set(prefix, (shares.get(prefix) ?? 0) + levels / codes.length);
  }
  return Math.exp(-[...shares.values()].reduce((sum, share) => sum + share * Math.log(share), 0));
}
