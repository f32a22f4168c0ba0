// Keeps an autoencoder's codebooks from collapsing: they start from k-means, and a code that no
// item uses starts again.

import { Graph, type Tensor, type Value } from "../tensor/graph.js";
import { mean } from "../tensor/layers.js";
import { indicesBelow, type Matrix, matrixOf, putRows, takeRows } from "../tensor/matrix.js";
import { concat, mul, reduceSum, transpose } from "../tensor/ops.js";
import { floatsOf, intsOf, runOnce } from "../tensor/session.js";
import { fixedWeights, type TrainableWeights, type Weights } from "../tensor/weights.js";
import { codebookName, encodeLatent } from "./autoencoder.js";
import type { Fitting } from "./fitting.js";
import { fitCodebooks } from "./residual-k-means.js";
import { expertName, type Mixture, route, sharedQuantizer } from "./unitok.js";

const SAMPLE_SIZE = 16_384;
/** Scales the router's first weights, with which it picks the expert that has the nearest mean. */
const SHARPNESS = 10;

/** Each expert starts from one domain, and the shared quantizer from all. */
export async function startCodebooks(
  weights: TrainableWeights,
  content: Matrix,
  domains: Int32Array[],
  { experts, levels, codebookSize }: Mixture,
  fitting: Fitting,
): Promise<void> {
  const start = async (name: string, rows: Int32Array): Promise<Matrix> => {
    const { latent } = await runOn(weights, content, rows, fitting, (_, latent) => ({ latent }));
    const quiet = { ...fitting, onProgress: (): void => {} };
    const codebooks = await fitCodebooks(matrixOf(latent), Array(levels).fill(codebookSize), quiet);
    for (const [level, { data }] of codebooks.entries())
      weights.tensor(codebookName(name, level)).data = data;
    return matrixOf(latent);
  };
  await start(sharedQuantizer, indicesBelow(content.shape[0]));
  if (experts === 0) return;

  const graph = new Graph();
  const means: Value[] = [];
  for (let expert = 0; expert < experts; expert++) {
    const domain = domains[expert % domains.length];
    // Experts past the domains would tie with the first ones, so each has a few items of its own.
    const rows =
      expert < domains.length
        ? domain
        : fitting.random.sample(domain.length, 4).map((at) => domain[at]);
    const { data, shape } = await start(expertName(expert), rows);
    means.push(mean(graph.constant(data, shape), 0));
  }
  const all = concat(means, 0); // [expert, latent]
  const outputs = {
    matrix: mul(transpose(all), SHARPNESS),
    bias: mul(reduceSum(mul(all, all), 1), -SHARPNESS / 2),
  };
  const router = await runOnce(outputs, {}, { device: "cpu" });
  for (const name in outputs) weights.tensor(`router.${name}`).data = floatsOf(router[name]);
}

/** A code that no item uses is moved onto a random item's residual, where it will be used. */
export async function restartDeadCodes(
  weights: TrainableWeights,
  content: Matrix,
  mixture: Mixture,
  fitting: Fitting,
): Promise<void> {
  const { levels, codebookSize } = mixture;
  const names: string[] = [];
  const outputsOf = (fixed: Weights, latent: Value): Record<string, Value> => {
    const outputs: Record<string, Value> = {};
    for (const [name, { codes, residuals, isUsed }] of route(fixed, latent, mixture).quantizers) {
      names.push(name);
      outputs[`${name}.codes`] = codes;
      if (isUsed) outputs[`${name}.isUsed`] = isUsed;
      for (const [level, residual] of residuals.entries()) outputs[`${name}.${level}`] = residual;
    }
    return outputs;
  };
  const seen = await runOn(weights, content, indicesBelow(content.shape[0]), fitting, outputsOf);
  for (const name of names) {
    const codes = intsOf(seen[`${name}.codes`]);
    const items = indicesBelow(codes.length / levels).filter(
      (item) => seen[`${name}.isUsed`]?.data[item] !== 0,
    );
    for (let level = 0; level < levels && items.length > 0; level++) {
      const used = new Set(items.map((item) => codes[item * levels + level]));
      const dead = indicesBelow(codebookSize).filter((code) => !used.has(code));
      const drawn = dead.map(() => items[fitting.random.below(items.length)]);
      const residuals = matrixOf(seen[`${name}.${level}`]);
      putRows(weights.tensor(codebookName(name, level)), dead, takeRows(residuals, drawn));
    }
  }
}

/** Computes `outputsOf` for a sample of these rows, with the weights as they stand. */
function runOn(
  weights: TrainableWeights,
  content: Matrix,
  rows: Int32Array,
  { random, threads }: Fitting,
  outputsOf: (fixed: Weights, latent: Value) => Record<string, Value>,
): Promise<Record<string, Tensor>> {
  const drawn = random.sample(rows.length, SAMPLE_SIZE).map((at) => rows[at]);
  const sample = takeRows(content, drawn);
  const graph = new Graph();
  const fixed = fixedWeights(graph, weights.stored());
  const latent = encodeLatent(fixed, graph.input("sample", "float32", sample.shape));
  return runOnce(outputsOf(fixed, latent), { sample }, { threads, device: "cpu" });
}
