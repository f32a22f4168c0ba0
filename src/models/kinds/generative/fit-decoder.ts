// The decoder while it learns. The network stays as it is, and gives it states with no dropout.

import { codeCountAt } from "../../../engine/sort.js";
import { centersOfCodes } from "../../../semantic-ids/residual-k-means.js";
import { createAdamW } from "../../../tensor/adamw.js";
import { Graph, type Tensor } from "../../../tensor/graph.js";
import { indicesBelow, type Matrix } from "../../../tensor/matrix.js";
import {
  dequantized,
  floatRows,
  quantizedFeeds,
  quantizedInput,
  takeQuantized,
} from "../../../tensor/quantized.js";
import type { Random } from "../../../tensor/random.js";
import type { SessionOptions } from "../../../tensor/session.js";
import { fixedWeights, type StoredWeights, TrainableWeights } from "../../../tensor/weights.js";
import type { Histories } from "../../histories.js";
import type { Learner, Step } from "../../learning.js";
import { Batches } from "./batches.js";
import type { FirstStage } from "./model.js";
import { codeVectorsName, Network } from "./network.js";
import { codeLoss } from "./objective.js";
import type { StepLayout } from "./steps.js";
import { sampleOfItems } from "./tokenizer.js";

type Frozen = Pick<FirstStage, "settings" | "weights" | "vectors" | "codes" | "eventCounts"> & {
  layout: StepLayout;
  /** The weights of an earlier model with the same IDs. */
  start?: StoredWeights;
};

/** It gives only the decoder's weights. */
export async function createDecoderLearner(
  model: Frozen,
  all: Histories,
  random: Random,
  sessionOptions: SessionOptions = {},
): Promise<Learner> {
  const { settings, codes, layout } = model;
  const { levels, width } = settings;
  const batches = new Batches(all, layout, { ...settings, negatives: 0 });
  const graph = new Graph();
  const trainable = new TrainableWeights(
    graph,
    random,
    model.start ?? (await startingWeights(model, random)),
  );
  const fixed = fixedWeights(graph, model.weights);
  const network = new Network(
    { get: (name, ...rest) => (name in model.weights ? fixed : trainable).get(name, ...rest) },
    settings,
  );
  const vectors = dequantized(quantizedInput(graph, "items", ["touched", width]));
  const loss = codeLoss(network, vectors, model, batches.shape);
  const optimizer = await createAdamW(loss, trainable, { ...sessionOptions, weightDecay: 0.01 });

  return {
    epochSize: (histories) => batches.epochSize(histories),
    *epoch(histories: Histories): Generator<Step> {
      for (const { feeds, touched, size } of batches.epoch(
        histories,
        model.eventCounts.length,
        random,
      )) {
        const {
          data: places,
          shape: [questions, targets],
        } = feeds.targets as Tensor<Int32Array>;
        const codeOf = (target: number, level: number): number =>
          codes[touched[places[target]] * levels + level];
        // One input for each level, since WebGPU cannot slice int32.
        feeds.firstCodes = {
          data: places.map((_, target) => codeOf(target, 0)),
          shape: [questions, targets],
        };
        for (let level = 0; level < levels; level++)
          feeds[`codes${level}`] = {
            data: indicesBelow(questions).map((at) => codeOf(at * targets, level)),
            shape: [questions],
          };
        const items = quantizedFeeds("items", takeQuantized(model.vectors, touched));
        yield { size, run: (rate) => optimizer.step({ ...feeds, ...items }, rate) };
      }
    },
    current: optimizer.current,
    release: (): Promise<void> => optimizer.release(),
  };
}

/** A code's vector starts as what its items' vectors share, so the decoder starts near the network's own scores. */
async function startingWeights(
  { settings, codes, vectors, eventCounts }: Frozen,
  random: Random,
): Promise<StoredWeights> {
  const rows = sampleOfItems(eventCounts, random);
  const levels = Array.from({ length: settings.levels }, (_, level) => ({
    codes: rows.map((row) => codes[row * settings.levels + level]),
    size: codeCountAt(settings, level),
  }));
  const centers: Matrix[] = await centersOfCodes(floatRows(vectors, rows), levels, 0);
  return Object.fromEntries(centers.map((own, level) => [codeVectorsName(level), own]));
}
