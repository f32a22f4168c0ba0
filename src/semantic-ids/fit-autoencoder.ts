// Trains an RQ-VAE or a UniTok: first with no quantizers, which then start from k-means.

import { InputError } from "../errors.js";
import { cosineSchedule, createAdamW } from "../tensor/adamw.js";
import { Graph, staticShape, type Value } from "../tensor/graph.js";
import { mean, unitLength } from "../tensor/layers.js";
import { type Matrix, takeRows } from "../tensor/matrix.js";
import { add, mul, reduceSum, reshape } from "../tensor/ops.js";
import { type StoredWeights, TrainableWeights, type Weights } from "../tensor/weights.js";
import { encodeLatent, LATENT_WIDTH, reconstructionLosses } from "./autoencoder.js";
import { restartDeadCodes, startCodebooks } from "./codebooks.js";
import type { Fitting } from "./fitting.js";
import { calibrationLoss, hsic } from "./hsic.js";
import { type Mixture, route } from "./unitok.js";

const BATCH_SIZE = 384;
const LEAST_PER_DOMAIN = 32;
const LEARNING_RATE = 0.002;
const BETA = 1;
const UNQUANTIZED_SHARE = 0.3;
const RESTARTS = 8;

export interface AutoencoderSettings extends Mixture {
  steps: number;
  calibrationWeight: number;
}

/** `domains` holds each domain's rows. A batch takes as many from each, whatever its size. */
export async function fitAutoencoder(
  content: Matrix, // [row, content]
  domains: Int32Array[],
  settings: AutoencoderSettings,
  fitting: Fitting,
): Promise<StoredWeights> {
  const { random, threads, onProgress } = fitting;
  const perDomain = Math.max(LEAST_PER_DOMAIN, Math.floor(BATCH_SIZE / domains.length));
  let done = 0;

  /** With `pretrained` weights, it adds the quantizers to them. */
  async function train(steps: number, pretrained?: StoredWeights): Promise<StoredWeights> {
    const isQuantized = pretrained !== undefined;
    const graph = new Graph();
    const weights = new TrainableWeights(graph, random, pretrained);
    const batch = graph.input("batch", "float32", [domains.length, perDomain, content.shape[1]]);
    const loss = batchLoss(weights, batch, settings, isQuantized);
    // On the CPU, where a codebook can be written to between two steps.
    const optimizer = await createAdamW(loss, weights, { weightDecay: 0, threads, device: "cpu" });
    try {
      if (isQuantized) await startCodebooks(weights, content, domains, settings, fitting);
      for (let step = 1; step <= steps; step++) {
        const rows = domains.flatMap((own) =>
          Array.from({ length: perDomain }, () => own[random.below(own.length)]),
        );
        const { data } = takeRows(content, Int32Array.from(rows));
        const rate = LEARNING_RATE * cosineSchedule((step - 0.5) / steps);
        const feeds = { batch: { data, shape: staticShape(batch) } };
        if (!Number.isFinite(await optimizer.step(feeds, rate))) {
          throw new InputError(
            'The tokenizer\'s loss stopped being finite. Train again with a lower "calibrationWeight".',
          );
        }
        if (isQuantized && step % Math.ceil(steps / RESTARTS) === 0 && step < steps) {
          await restartDeadCodes(weights, content, settings, fitting);
        }
        onProgress(++done, settings.steps);
      }
    } finally {
      await optimizer.release();
    }
    return weights.stored();
  }

  const unquantized = Math.floor(settings.steps * UNQUANTIZED_SHARE);
  return train(settings.steps - unquantized, await train(unquantized));
}

/** `batch` holds content vectors, as [domain, item, content]. */
export function batchLoss(
  weights: Weights,
  batch: Value,
  settings: Mixture & { calibrationWeight: number },
  isQuantized: boolean,
): Value {
  const [domains, perDomain, width] = batch.shape;
  const content = reshape(batch, [-1, width]);
  const latent = encodeLatent(weights, content);
  const routed = isQuantized ? route(weights, latent, settings) : undefined;
  // An expert and the shared quantizer each give about the latent, and are added.
  const middle = routed?.value ?? mul(latent, settings.experts > 0 ? 2 : 1);
  const losses = add(reconstructionLosses(weights, middle, content), routed?.losses ?? 0);
  let loss = reduceSum(mean(losses, 0), 1);
  if (settings.calibrationWeight > 0) {
    const figures = hsic(unitLength(batch), reshape(latent, [domains, perDomain, LATENT_WIDTH]));
    loss = add(loss, mul(calibrationLoss(figures, BETA), settings.calibrationWeight));
  }
  return reduceSum(loss, 0);
}
