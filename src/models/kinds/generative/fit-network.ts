// The network while it learns: one step for each batch, and its weights as they stand.

import { createAdamW } from "../../../tensor/adamw.js";
import { Graph, vectorOf } from "../../../tensor/graph.js";
import { type Matrix, rowRange, takeRows, zeroMatrix } from "../../../tensor/matrix.js";
import { mul } from "../../../tensor/ops.js";
import type { Random } from "../../../tensor/random.js";
import { Dropout } from "../../../tensor/random-inputs.js";
import type { SessionOptions } from "../../../tensor/session.js";
import { type StoredWeights, TrainableWeights } from "../../../tensor/weights.js";
import type { Histories } from "../../histories.js";
import { epochLanes } from "../../lanes.js";
import type { Learner, Step } from "../../learning.js";
import { batchOf, shapeFor, stepCountOf, stepsIn } from "./batches.js";
import { Network } from "./network.js";
import { batchLoss, type TrainingItems } from "./objective.js";
import type { ResolvedSettings } from "./settings.js";

export async function createLearner(
  items: TrainingItems,
  all: Histories,
  settings: ResolvedSettings,
  random: Random,
  sessionOptions: SessionOptions = {},
): Promise<Learner<{ weights: StoredWeights; learned: Matrix }>> {
  const { historyLength, itemDropout, levels } = settings;
  const { layout } = items;
  // A user's last order has no next one, but can still be asked about as a cart.
  const tail = layout.hasOrders ? 0 : 1;
  const [itemCount] = items.content.shape;
  const lanes = Math.ceil(settings.batchSize / historyLength);
  const negatives = Math.min(settings.negatives, itemCount);
  const shape = shapeFor(stepsIn(all, layout), layout, { lanes, length: historyLength, negatives });

  const graph = new Graph();
  const weights = new TrainableWeights(graph, random);
  const dropout = new Dropout(settings.dropout, random);
  const network = new Network(weights, settings, (x) => dropout.apply(x));
  const isWordless = Uint8Array.from(items.eventCounts, (_, row) =>
    Number(!rowRange(items.content, row, row + 1).data.some(Boolean)),
  );
  const learned = startingVectors(items.eventCounts, isWordless, settings.width, random);
  const learnedRows = mul(
    weights.touchedRows("learned", learned),
    graph.input("isKnown", "float32", ["touched", 1]),
  );
  const loss = batchLoss(graph, network, learnedRows, items, shape, settings);
  const optimizer = await createAdamW(loss, weights, {
    ...sessionOptions,
    weightDecay: settings.weightDecay,
    tableRateFactor: settings.itemRateFactor,
  });

  return {
    epochSize: (histories) => stepCountOf(stepsIn(histories, layout), tail),
    *epoch(histories: Histories): Generator<Step> {
      const steps = stepsIn(histories, layout);
      for (const batch of epochLanes(steps, { lanes, length: historyLength, tail }, random)) {
        const drawn = random.sample(itemCount, negatives);
        const { feeds, firstTargets, touched } = batchOf(
          steps,
          layout,
          shape,
          batch,
          drawn,
          random,
        );
        feeds.itemContent = takeRows(items.content, touched);
        for (let level = 0; level < levels; level++)
          feeds[`codes${level}`] = vectorOf(
            firstTargets.map((row) => items.codes[row * levels + level]),
          );
        // Hide some items' learned vectors, so the network copes with new items, which have none.
        const data = Float32Array.from(
          touched,
          (row) => isWordless[row] || Number(!random.chance(itemDropout)),
        );
        const isKnown = { data, shape: [touched.length, 1] };
        yield {
          size: batch.size,
          run: (rate) => optimizer.step({ ...feeds, ...dropout.feeds(), isKnown }, rate, touched),
        };
      }
    },
    current: async () => ({ weights: await optimizer.current(), learned }),
    release: (): Promise<void> => optimizer.release(),
  };
}

/** Zeros, except that items with no words start from noise, or they would all look the same. */
function startingVectors(
  eventCounts: Int32Array,
  isWordless: Uint8Array,
  width: number,
  random: Random,
): Matrix {
  const learned = zeroMatrix(eventCounts.length, width);
  for (const [row, count] of eventCounts.entries()) {
    if (count > 0 && isWordless[row])
      learned.data.set(random.noise(width, width ** -0.5), row * width);
  }
  return learned;
}
