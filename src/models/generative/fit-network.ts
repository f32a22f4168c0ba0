// The training loop.

import { InputError } from "../../errors.js";
import { cosineSchedule, createAdamW } from "../../tensor/adamw.js";
import { Dropout } from "../../tensor/dropout.js";
import { Graph } from "../../tensor/graph.js";
import { type Matrix, rowRange, zeroMatrix } from "../../tensor/matrix.js";
import type { Random } from "../../tensor/random.js";
import type { SessionOptions } from "../../tensor/session.js";
import { type StoredWeights, TrainableWeights } from "../../tensor/weights.js";
import type { Histories } from "../training.js";
import { countExamples, epochBatches } from "./batches.js";
import { Network } from "./network.js";
import { batchFeeds, batchLoss, type TrainingItems } from "./objective.js";
import type { ResolvedSettings } from "./settings.js";

export interface NetworkFitting extends SessionOptions {
  random: Random;
  /** Counts examples. Called after each step, and may throw to stop. */
  onProgress(done: number, total: number, loss: number): void;
}

export async function fitNetwork(
  histories: Histories,
  items: TrainingItems,
  settings: ResolvedSettings,
  { random, onProgress, ...sessionOptions }: NetworkFitting,
): Promise<{ weights: StoredWeights; learned: Matrix }> {
  const { epochs, historyLength, learningRate } = settings;
  const [itemCount] = items.content.shape;
  const lanes = Math.ceil(settings.batchSize / historyLength);
  const negatives = Math.min(settings.negatives, itemCount);

  const graph = new Graph();
  const weights = new TrainableWeights(graph, random);
  const dropout = new Dropout(settings.dropout, random);
  const network = new Network(weights, settings, (x) => dropout.apply(x));
  const learned = startingVectors(items, settings.width, random);
  const learnedRows = weights.touchedRows("learned", learned);
  const loss = batchLoss(graph, network, learnedRows, items, { lanes, negatives }, settings);
  const optimizer = await createAdamW(loss, weights, {
    ...sessionOptions,
    weightDecay: settings.weightDecay,
    tableRateFactor: settings.itemRateFactor,
  });

  const total = epochs * countExamples(histories);
  let done = 0;
  let recentLoss: number | undefined;
  try {
    for (let epoch = 1; epoch <= epochs; epoch++) {
      for (const batch of epochBatches(histories, lanes, historyLength, random)) {
        const examples = batch.windows.filter((window) => window > 0).length;
        const { feeds, touched } = batchFeeds(batch, random.sample(itemCount, negatives), items);
        const rate = learningRate * cosineSchedule((done + examples / 2) / total);
        const stepLoss = await optimizer.step({ ...feeds, ...dropout.feeds() }, rate, touched);
        if (!Number.isFinite(stepLoss)) {
          throw new InputError(
            `The loss stopped being finite in epoch ${epoch}, most likely because the learning ` +
              `rate of ${learningRate} is too high. Train again with a lower "learningRate".`,
          );
        }
        recentLoss = 0.9 * (recentLoss ?? stepLoss) + 0.1 * stepLoss;
        done += examples;
        onProgress(done, total, recentLoss);
      }
    }
  } finally {
    await optimizer.release();
  }
  return { weights: weights.stored(), learned };
}

/** Zeros, but noise for items with no words: all alike, they would take long to come apart. */
function startingVectors(
  { content, eventCounts }: TrainingItems,
  width: number,
  random: Random,
): Matrix {
  const learned = zeroMatrix(eventCounts.length, width);
  for (const [row, count] of eventCounts.entries()) {
    if (count === 0 || rowRange(content, row, row + 1).data.some(Boolean)) continue;
    learned.data.set(random.noise(width, width ** -0.5), row * width);
  }
  return learned;
}
