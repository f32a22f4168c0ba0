// Trains the generative model: content vectors, semantic IDs, the network and its second stage.

import { countEvents, countExamples, withExamples } from "../../models/histories.js";
import { createLearner } from "../../models/kinds/generative/fit-network.js";
import { catalogVectors } from "../../models/kinds/generative/item-encoder.js";
import type { FirstStage, GenerativeModel } from "../../models/kinds/generative/model.js";
import { prepareItems } from "../../models/kinds/generative/prepare-items.js";
import {
  type GenerativeSettings,
  resolveSettings,
} from "../../models/kinds/generative/settings.js";
import {
  stageOf,
  type TrainingData,
  type TrainingMonitor,
  trainingThreads as threads,
} from "../../models/learning.js";
import { casesPerCheck } from "../../models/top-rows.js";
import { countTransitions } from "../../models/transitions.js";
import type { Matrix } from "../../tensor/matrix.js";
import { quantizeMatrix, sharedRows } from "../../tensor/quantized.js";
import { Random } from "../../tensor/random.js";
import type { StoredWeights } from "../../tensor/weights.js";
import { TrainingLoop } from "../loop.js";
import { candidateLists, shortlistLength } from "../ranker/candidate-lists.js";
import { fitSecondStage, positionsIn, unfittedSecondStage } from "../ranker/fit-ranker.js";
import { shortlistsOf } from "../ranker/shortlists.js";
import { figuresAt, type HeldOut, holdOut, reportOf, type Validated } from "../validation.js";

export async function trainGenerative(
  data: TrainingData,
  given: GenerativeSettings,
  monitor: TrainingMonitor,
): Promise<GenerativeModel> {
  const itemCount = data.contents.length;
  const histories = withExamples(data.histories);
  const resolved = resolveSettings(given, itemCount, countExamples(histories));
  const random = new Random(resolved.seed);
  const heldOut = holdOut(histories, itemCount, random);
  const training = heldOut?.training ?? histories;
  const eventCounts = countEvents(data.histories, itemCount);
  const { content, codeReport, ...items } = await prepareItems(
    { ...data, histories: training },
    { settings: resolved, eventCounts },
    random,
    monitor,
  );

  data.dropContents?.();
  const { settings } = items;
  const learner = await createLearner({ ...items, content }, settings, random, { threads });
  const firstStage = async (): Promise<FirstStage> => {
    const { weights, learned } = await learner.current();
    const unfinished = { ...items, weights, learned: await quantizeMatrix(learned) };
    return { ...unfinished, vectors: await catalogVectors(unfinished, content) };
  };
  try {
    const loop = new TrainingLoop(learner, settings, monitor);
    await loop.climb(
      training,
      heldOut && (async () => check(await firstStage(), heldOut, monitor)),
    );
    const fitted = heldOut && (await fitTo(await firstStage(), content, heldOut, random, monitor));
    await loop.finish(histories);
    return {
      ...(await firstStage()),
      transitions: countTransitions(data.histories, itemCount),
      secondStage: fitted?.secondStage ?? unfittedSecondStage(random),
      report: { ...reportOf(loop.curve, fitted), codes: codeReport },
    };
  } finally {
    await learner.release();
  }
}

async function check(model: FirstStage, all: HeldOut, monitor: TrainingMonitor): Promise<number> {
  const cases = all.cases.slice(0, casesPerCheck(model.eventCounts.length));
  const options = { threads, onProgress: monitor.checkCanceled };
  const { lists } = await shortlistsOf(model, { ...all, cases }, 100, options);
  const positions = cases.map(({ event }, at) => lists[at].indexOf(all.histories.items[event]));
  return figuresAt(100, positions).ndcg;
}

/** Also gives the position of each case's item under the two stages together. */
async function fitTo(
  model: FirstStage,
  content: Matrix,
  heldOut: HeldOut,
  random: Random,
  monitor: TrainingMonitor,
): Promise<Validated & { secondStage: StoredWeights }> {
  const options = { threads, onProgress: stageOf(monitor, "Validating") };
  const shortlists = await shortlistsOf(model, heldOut, shortlistLength, options);
  const unlearned = { ...model, learned: sharedRows(content.shape[0], model.settings.width) };
  const asNew = await catalogVectors(unlearned, content);
  const { drafts, ...lists } = await candidateLists(model, asNew, heldOut, shortlists, random);
  const onProgress = stageOf(monitor, "Fitting the second stage");
  const secondStage = await fitSecondStage(lists, random, onProgress);
  const positions = heldOut.cases.map(() => -1);
  for (const [at, position] of (await positionsIn(lists, secondStage)).entries()) {
    if (drafts[at].kind === "top") positions[drafts[at].caseAt] = position;
  }
  return { heldOut, positions, secondStage };
}
