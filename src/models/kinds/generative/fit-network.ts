// The network while it learns: one step for each batch, and its weights as they stand.

import { createAdamW } from "../../../tensor/adamw.js";
import { Graph } from "../../../tensor/graph.js";
import { type Matrix, rowRange, zeroMatrix } from "../../../tensor/matrix.js";
import { mul } from "../../../tensor/ops.js";
import type { Random } from "../../../tensor/random.js";
import { Dropout } from "../../../tensor/random-inputs.js";
import type { SessionOptions } from "../../../tensor/session.js";
import { type StoredWeights, TrainableWeights } from "../../../tensor/weights.js";
import type { Histories } from "../../histories.js";
import { epochLanes } from "../../lanes.js";
import type { Learner, Step } from "../../learning.js";
import { Network } from "./network.js";
import { batchFeeds, batchLoss, type TrainingItems } from "./objective.js";
import type { ResolvedSettings } from "./settings.js";

export async function createLearner(
  items: TrainingItems,
  settings: ResolvedSettings,
  random: Random,
  sessionOptions: SessionOptions = {},
): Promise<Learner<{ weights: StoredWeights; learned: Matrix }>> {
  const { historyLength, itemDropout } = settings;
  const [itemCount] = items.content.shape;
  const lanes = Math.ceil(settings.batchSize / historyLength);
  const negatives = Math.min(settings.negatives, itemCount);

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
  const loss = batchLoss(graph, network, learnedRows, items, { lanes, negatives }, settings);
  const optimizer = await createAdamW(loss, weights, {
    ...sessionOptions,
    weightDecay: settings.weightDecay,
    tableRateFactor: settings.itemRateFactor,
  });

  return {
    *epoch(histories: Histories): Generator<Step> {
      const shape = { lanes, length: historyLength, tail: 1 };
      for (const batch of epochLanes(histories, shape, random)) {
        const drawn = random.sample(itemCount, negatives);
        const { feeds, touched } = batchFeeds(histories, batch, drawn, items);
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
