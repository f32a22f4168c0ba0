// Continues a generative model on the events that came after it. Its network and decoder learn on.
// Its vocabulary, its ranker and its items' IDs stay as they are.

import { encodeContents } from "../../models/content/content.js";
import { countEvents, type Histories, keepEvents } from "../../models/histories.js";
import { createDecoderLearner } from "../../models/kinds/generative/fit-decoder.js";
import { createLearner } from "../../models/kinds/generative/fit-network.js";
import { continuedLineage, type Lineage } from "../../models/kinds/generative/lineage.js";
import type {
  FirstStage,
  GenerativeModel,
  TrainedNetwork,
} from "../../models/kinds/generative/model.js";
import { idsThatStay } from "../../models/kinds/generative/prepare-items.js";
import type { ResolvedSettings } from "../../models/kinds/generative/settings.js";
import type { StepLayout } from "../../models/kinds/generative/steps.js";
import {
  type EarlierModel,
  type Learner,
  stageOf,
  type TrainingData,
  type TrainingMonitor,
  type TrainingReport,
  trainingThreads as threads,
} from "../../models/learning.js";
import { type ModelFile, rowsByItem } from "../../models/model-file.js";
import type { RankerSignals } from "../../models/ranker/second-stage.js";
import { countTransitions } from "../../models/transitions.js";
import type { Matrix } from "../../tensor/matrix.js";
import { floatRows } from "../../tensor/quantized.js";
import { Random } from "../../tensor/random.js";
import type { StoredWeights } from "../../tensor/weights.js";
import { type Schedule, TrainingLoop } from "../loop.js";
import { freshPeriods, type Periods } from "../ranker/hold-out.js";
import { questionsOf } from "../ranker/questions.js";
import { reportOn } from "../ranker/replay-and-fit.js";
import { reportWith } from "../validation.js";
import { listMakersOf, networkOf } from "./generative-network.js";

export type ContinuableModel = GenerativeModel & {
  lineage: Lineage;
  layout: StepLayout;
  signals: RankerSignals;
};

/** The rate is a share of a full training's, which would undo what that one's last phase settled. */
const ofNetwork = { rateShare: 0.3, passes: 2, leastSteps: 150 };
const ofDecoder = { learningRate: 0.001, passes: 1, leastSteps: 75 };
/** A tiny shop rehearses all of its events. */
const leastOthers = 10_000;

export async function continueGenerative(
  data: TrainingData & { earlier: EarlierModel },
  { model: earlier, itemNumbers }: ModelFile<ContinuableModel>,
  monitor: TrainingMonitor,
): Promise<GenerativeModel> {
  const { histories, contents } = data;
  const { lineage, layout, contentSpace, secondStage, signals } = earlier;
  const settings = { ...earlier.settings, continueFrom: data.earlier.id };
  const random = new Random(settings.seed + lineage.continuations + 1);
  const earlierRows = rowsByItem(itemNumbers);
  const rows = data.earlier.itemNumbers.map((item) => earlierRows[item] ?? -1);
  const eventCounts = countEvents(histories, rows.length);
  const fitting = { random, threads, onProgress: stageOf(monitor, "Reading items") };
  const { vectors: content, words } = await encodeContents(contentSpace, contents, fitting);
  const ids = await idsThatStay(earlier, { rows, eventCounts, content, contents }, fitting);
  data.dropContents?.();

  const items = { settings, eventCounts, contentSpace, words, layout };
  const isRehearsed = rehearsedUsers(histories, lineage.lastEventNumber, random);
  const rehearsed = (all: Histories): Histories =>
    keepEvents(all, (_, user) => isRehearsed[user] === 1);
  const periods = freshPeriods(histories, lineage.lastEventNumber, layout.hasOrders, random);
  const start = { weights: earlier.weights, learned: floatRows(earlier.learned, rows) };
  const learner = await createLearner({ ...items, content, start }, histories, settings, random, {
    threads,
  });
  try {
    const lessons = rehearsed(histories);
    const learningRate = ofNetwork.rateShare * settings.learningRate;
    const schedule = scheduleFor(learner, lessons, settings, { ...ofNetwork, learningRate });
    const loop = new TrainingLoop(learner, schedule, monitor);
    await loop.climb(periods ? rehearsed(periods.training) : lessons);
    const validation =
      periods &&
      (await validate(
        await networkOf(learner, items, content),
        content,
        earlier,
        periods,
        random,
        monitor,
      ));
    await loop.finish(lessons);

    const network = { ...(await networkOf(learner, items, content)), ...ids, layout };
    const decoder = await continueDecoder(network, earlier.weights, lessons, random, monitor);
    // A night with few events gives no figures, and needs no warning.
    const report = validation
      ? reportWith(loop.curve, validation)
      : { curve: loop.curve, warnings: [] };
    return {
      ...network,
      weights: { ...network.weights, ...decoder },
      transitions: countTransitions(histories, rows.length),
      secondStage,
      signals,
      lineage: continuedLineage(lineage, histories),
      report: { ...report, codes: earlier.report.codes },
    };
  } finally {
    await learner.release();
  }
}

async function validate(
  network: TrainedNetwork,
  content: Matrix,
  { layout: { hasOrders }, secondStage, signals }: ContinuableModel,
  periods: Periods,
  random: Random,
  monitor: TrainingMonitor,
): Promise<TrainingReport["validation"]> {
  const questions = questionsOf(periods, random);
  const makers = await listMakersOf(network, content, periods, questions, monitor);
  const task = {
    periods,
    questions,
    makers,
    hasOrders,
    kinds: signals.lists,
    seed: random.below(2 ** 31),
  };
  return reportOn(task, { secondStage, signals }, monitor);
}

async function continueDecoder(
  model: FirstStage & { layout: StepLayout },
  start: StoredWeights,
  lessons: Histories,
  random: Random,
  monitor: TrainingMonitor,
): Promise<StoredWeights> {
  const learner = await createDecoderLearner({ ...model, start }, lessons, random, { threads });
  try {
    const schedule = scheduleFor(learner, lessons, model.settings, ofDecoder);
    await new TrainingLoop(learner, schedule, monitor).fit("Training the decoder", lessons);
    return await learner.current();
  } finally {
    await learner.release();
  }
}

/** A small shop's pass is only a few steps, so it gets more of them, up to half of a full training's. */
function scheduleFor(
  learner: Learner<unknown>,
  lessons: Histories,
  { batchSize, epochs }: ResolvedSettings,
  { learningRate, passes, leastSteps }: typeof ofDecoder,
): Schedule {
  const leastPasses = (leastSteps * batchSize) / (learner.epochSize?.(lessons) ?? 1);
  return {
    learningRate,
    epochs: Math.max(passes, Math.min(leastPasses, epochs / 2)),
    patience: Infinity,
  };
}

/** 1 for each user who has new events, and for others with as many events again, so that nothing is forgotten. */
function rehearsedUsers(
  { offsets, numbers }: Histories,
  lastNumber: number,
  random: Random,
): Uint8Array {
  const isRehearsed = new Uint8Array(offsets.length - 1);
  let eventCount = 0;
  for (let user = 0; user < isRehearsed.length; user++) {
    const own = numbers.subarray(offsets[user], offsets[user + 1]);
    if (!own.some((number) => number > lastNumber)) continue;
    isRehearsed[user] = 1;
    eventCount += own.length;
  }
  const wanted = Math.max(leastOthers, eventCount);
  const share = wanted / (numbers.length - eventCount);
  return isRehearsed.map((isFresh) => isFresh || Number(random.chance(share)));
}
