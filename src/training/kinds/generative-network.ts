// The generative model's network as it stands during a training, and what a ranker is shown of it.

import { catalogVectors } from "../../models/kinds/generative/item-encoder.js";
import type { TrainedNetwork } from "../../models/kinds/generative/model.js";
import {
  type Learner,
  stageOf,
  type TrainingMonitor,
  trainingThreads as threads,
} from "../../models/learning.js";
import type { Matrix } from "../../tensor/matrix.js";
import { quantizeMatrix, sharedRows } from "../../tensor/quantized.js";
import type { StoredWeights } from "../../tensor/weights.js";
import { type ListMakers, shortlistLength } from "../ranker/candidate-lists.js";
import type { Periods } from "../ranker/hold-out.js";
import type { TimedQuestion } from "../ranker/questions.js";
import { shortlistsOf } from "../ranker/shortlists.js";

export async function networkOf(
  learner: Learner<{ weights: StoredWeights; learned: Matrix }>,
  items: Omit<TrainedNetwork, "vectors" | "learned" | "weights">,
  content: Matrix,
): Promise<TrainedNetwork> {
  const { weights, learned } = await learner.current();
  const unfinished = { ...items, weights, learned: await quantizeMatrix(learned) };
  return { ...unfinished, vectors: await catalogVectors(unfinished, content) };
}

export async function listMakersOf(
  model: TrainedNetwork,
  content: Matrix,
  { histories }: Periods,
  questions: TimedQuestion[],
  monitor: TrainingMonitor,
): Promise<ListMakers> {
  const options = { threads, onProgress: stageOf(monitor, "Validating") };
  const shortlists = await shortlistsOf(model, histories, questions, shortlistLength, options);
  const unlearned = { ...model, learned: sharedRows(content.shape[0], model.settings.width) };
  return {
    words: model.words,
    vocabulary: model.contentSpace.vocabulary,
    network: {
      ...shortlists,
      vectors: model.vectors,
      asNew: await catalogVectors(unlearned, content),
    },
  };
}
