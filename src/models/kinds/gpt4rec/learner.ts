// The language model while it learns, and its loss on titles that it has not learned from.

import { createAdamW } from "../../../tensor/adamw.js";
import { Graph } from "../../../tensor/graph.js";
import { identityMatrix } from "../../../tensor/matrix.js";
import type { Random } from "../../../tensor/random.js";
import { Dropout } from "../../../tensor/random-inputs.js";
import { floatsOf, type SessionOptions, withSession } from "../../../tensor/session.js";
import { fixedWeights, TrainableWeights, type Weights } from "../../../tensor/weights.js";
import type { Histories } from "../../histories.js";
import { cutWindows, packLanes } from "../../lanes.js";
import type { Learner, Step } from "../../learning.js";
import { frozenNames } from "./base-model.js";
import type { LanguageModel } from "./model.js";
import { Network } from "./network.js";
import { Batch, batchLoss, type LaneShape } from "./objective.js";
import { mostTrainingTokens, type TrainingToken, trainingTokens, type Wording } from "./prompt.js";
import type { NetworkSettings } from "./settings.js";

export interface CodedTitles {
  titles: number[][]; // [row]
  wording: Wording;
}

function laneShapeOf(settings: NetworkSettings, wording: Wording): LaneShape {
  const length = mostTrainingTokens(settings, wording);
  return { lanes: Math.ceil(settings.batchSize / length), length };
}

/** `model.weights` holds the pretrained base model's weights, or is empty if there is no base. */
export async function createLearner(
  model: LanguageModel,
  { titles, wording }: CodedTitles,
  random: Random,
  sessionOptions: SessionOptions = {},
): Promise<Learner> {
  const { settings } = model;
  const shape = laneShapeOf(settings, wording);
  const { lanes, length } = shape;
  const graph = new Graph();
  // With tied word vectors, attention that passes them on as they are favors the history's words.
  const copying = {
    "layer0.value.matrix": identityMatrix(settings.width),
    "layer0.mix.matrix": identityMatrix(settings.width),
  };
  const trainable = new TrainableWeights(graph, random, { ...copying, ...model.weights });
  const frozen = Object.fromEntries(
    Object.entries(model.weights).filter(([name]) => frozenNames.includes(name)),
  );
  const fixed = fixedWeights(graph, frozen);
  const weights: Weights = {
    get: (name, ...rest) => (name in frozen ? fixed : trainable).get(name, ...rest),
  };
  const dropout = new Dropout(settings.dropout, random);
  const loss = batchLoss(graph, new Network(weights, settings, (x) => dropout.apply(x)), shape);
  const optimizer = await createAdamW(loss, trainable, {
    ...sessionOptions,
    weightDecay: settings.weightDecay,
  });
  const epochSize = ({ items }: Histories): number => {
    const tokens = items.reduce((sum, row) => sum + titles[row].length + 1, 0);
    return Math.min(settings.stepsPerEpoch, Math.ceil(tokens / (lanes * length)));
  };

  return {
    *epoch(histories: Histories): Generator<Step> {
      const cut = { length: settings.historyLength + 1, tail: 0 };
      const { starts, lengths } = cutWindows(histories, cut, random);
      const promptOf = (window: number): TrainingToken[] => {
        const rows = histories.items.subarray(starts[window], starts[window] + lengths[window]);
        return trainingTokens(
          settings,
          wording,
          Array.from(rows, (row) => titles[row]),
        );
      };
      const tokenCounts = starts.map((_, window) => promptOf(window).length);
      const { firsts, nexts } = packLanes(tokenCounts, length, random);
      const order = random.sample(firsts.length, lanes * epochSize(histories));
      for (let first = 0; first < order.length; first += lanes) {
        const batch = new Batch(shape, model.trie);
        for (const [lane, index] of order.subarray(first, first + lanes).entries()) {
          for (let window = firsts[index]; window >= 0; window = nexts[window])
            batch.add(lane, promptOf(window));
        }
        yield {
          size: 1,
          run: (rate) => optimizer.step({ ...batch.feeds(), ...dropout.feeds() }, rate),
        };
      }
    },
    epochSize,
    current: async () => ({ ...frozen, ...(await optimizer.current()) }),
    release: (): Promise<void> => optimizer.release(),
  };
}

/** The mean loss per token of predicting each prompt's last title from those before it. */
export function lastTitleLoss(
  model: LanguageModel,
  prompts: number[][][],
  wording: Wording,
  options: SessionOptions & { onProgress(done: number, total: number): void },
): Promise<number> {
  const { settings } = model;
  const graph = new Graph();
  const network = new Network(fixedWeights(graph, model.weights), settings);
  const shape = laneShapeOf(settings, wording);
  const loss = batchLoss(graph, network, shape);
  return withSession({ loss }, options, async (session) => {
    let [sum, counted] = [0, 0];
    for (let next = 0; next < prompts.length; options.onProgress(next, prompts.length)) {
      const batch = new Batch(shape, model.trie);
      for (let lane = 0; lane < shape.lanes; lane++) {
        for (let room = shape.length; next < prompts.length; next++) {
          const tokens = trainingTokens(settings, wording, prompts[next], prompts[next].length - 1);
          room -= tokens.length;
          if (room < 0) break;
          batch.add(lane, tokens);
        }
      }
      sum += batch.counted * floatsOf((await session.run(batch.feeds())).loss)[0];
      counted += batch.counted;
    }
    return sum / counted;
  });
}
