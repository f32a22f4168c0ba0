// The network while it learns: one step for each batch, and its weights as they stand.

import { createAdamW } from "../../../tensor/adamw.js";
import { Graph } from "../../../tensor/graph.js";
import { type Matrix, rowRange, takeRows, zeroMatrix } from "../../../tensor/matrix.js";
import { mul } from "../../../tensor/ops.js";
import type { Random } from "../../../tensor/random.js";
import { Dropout } from "../../../tensor/random-inputs.js";
import type { SessionOptions } from "../../../tensor/session.js";
import { type StoredWeights, TrainableWeights } from "../../../tensor/weights.js";
import type { Histories } from "../../histories.js";
import type { Learner, Step } from "../../learning.js";
import { Batches } from "./batches.js";
import { Network } from "./network.js";
import { itemLoss } from "./objective.js";
import type { ResolvedSettings } from "./settings.js";
import type { StepLayout } from "./steps.js";

interface TrainingItems {
  content: Matrix; // [row, content]
  eventCounts: Int32Array; // [row]
  layout: StepLayout;
  /** What an earlier training learned. Its rows are zeros for the items that it did not know. */
  start?: { weights: StoredWeights; learned: Matrix };
}

export async function createLearner(
  items: TrainingItems,
  all: Histories,
  settings: ResolvedSettings,
  random: Random,
  sessionOptions: SessionOptions = {},
): Promise<Learner<{ weights: StoredWeights; learned: Matrix }>> {
  const { itemDropout } = settings;
  const { layout } = items;
  const [itemCount, contentWidth] = items.content.shape;
  const batches = new Batches(all, layout, {
    ...settings,
    negatives: Math.min(settings.negatives, itemCount),
  });

  const graph = new Graph();
  const weights = new TrainableWeights(graph, random, items.start?.weights);
  const dropout = new Dropout(settings.dropout, random);
  const network = new Network(weights, settings, (x) => dropout.apply(x));
  const isWordless = Uint8Array.from(items.eventCounts, (_, row) =>
    Number(!rowRange(items.content, row, row + 1).data.some(Boolean)),
  );
  const learned = items.start?.learned ?? zeroMatrix(itemCount, settings.width);
  tellWordlessApart(learned, items.eventCounts, isWordless, random);
  const learnedRows = mul(
    weights.touchedRows("learned", learned),
    graph.input("isKnown", "float32", ["touched", 1]),
  );
  const content = graph.input("itemContent", "float32", ["touched", contentWidth]);
  const loss = itemLoss(network, network.itemVectors(content, learnedRows), layout, batches.shape);
  const optimizer = await createAdamW(loss, weights, {
    ...sessionOptions,
    weightDecay: settings.weightDecay,
    tableRateFactor: settings.itemRateFactor,
  });

  return {
    epochSize: (histories) => batches.epochSize(histories),
    *epoch(histories: Histories): Generator<Step> {
      for (const { feeds, touched, size } of batches.epoch(histories, itemCount, random)) {
        feeds.itemContent = takeRows(items.content, touched);
        // Hide some items' learned vectors, so the network copes with new items, which have none.
        const data = Float32Array.from(
          touched,
          (row) => isWordless[row] || Number(!random.chance(itemDropout)),
        );
        const isKnown = { data, shape: [touched.length, 1] };
        yield {
          size,
          run: (rate) => optimizer.step({ ...feeds, ...dropout.feeds(), isKnown }, rate, touched),
        };
      }
    },
    current: async () => ({ weights: await optimizer.current(), learned }),
    release: (): Promise<void> => optimizer.release(),
  };
}

/** Items with no words start from noise, or they would all look the same. */
function tellWordlessApart(
  learned: Matrix,
  eventCounts: Int32Array,
  isWordless: Uint8Array,
  random: Random,
): void {
  const [, width] = learned.shape;
  for (const [row, count] of eventCounts.entries()) {
    if (count > 0 && isWordless[row] && !rowRange(learned, row, row + 1).data.some(Boolean))
      learned.data.set(random.noise(width, width ** -0.5), row * width);
  }
}
