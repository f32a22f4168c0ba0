// Trains the generative model: content vectors, the network, its second stage, semantic IDs and the decoder.

import { clamp, meanBy } from "es-toolkit/math";
import { InputError } from "../../errors.js";
import {
  countEvents,
  countExamples,
  type Histories,
  withExamples,
} from "../../models/histories.js";
import { stepCountOf, stepsIn } from "../../models/kinds/generative/batches.js";
import { createDecoderLearner } from "../../models/kinds/generative/fit-decoder.js";
import { createLearner } from "../../models/kinds/generative/fit-network.js";
import { lineageOf } from "../../models/kinds/generative/lineage.js";
import type {
  FirstStage,
  GenerativeModel,
  TrainedNetwork,
} from "../../models/kinds/generative/model.js";
import {
  idsOfContent,
  idsOfVectors,
  learnsIds,
  prepareItems,
} from "../../models/kinds/generative/prepare-items.js";
import {
  type GenerativeSettings,
  resolveSettings,
} from "../../models/kinds/generative/settings.js";
import type { StepLayout } from "../../models/kinds/generative/steps.js";
import {
  type TrainingData,
  type TrainingMonitor,
  trainingThreads as threads,
} from "../../models/learning.js";
import { casesPerCheck } from "../../models/top-rows.js";
import { countTransitions } from "../../models/transitions.js";
import { Random } from "../../tensor/random.js";
import type { StoredWeights } from "../../tensor/weights.js";
import { trainAdviser } from "../advisers.js";
import { TrainingLoop } from "../loop.js";
import type { RankerWork } from "../ranker/beside.js";
import { unfittedRanker } from "../ranker/fit-ranker.js";
import type { Periods } from "../ranker/hold-out.js";
import type { TimedQuestion } from "../ranker/questions.js";
import { shortlistsOf } from "../ranker/shortlists.js";
import { RankerStage } from "../ranker/stage.js";
import { figuresOf } from "../replay/tasks.js";
import { reportWith } from "../validation.js";
import { listMakersOf, networkOf } from "./generative-network.js";

const [decoderRate, leastDecoderSteps] = [0.004, 200];
const borrowedWarning =
  "The model has no validation figures, since its tokenizer may have learned from the events that were held out. A file from espalier tokenizer avoids that.";

const noAdviserWarning =
  "The model has no adviser, since there are too few events to fit a ranker that would weigh its advice.";

export async function trainGenerative(
  data: TrainingData,
  given: GenerativeSettings,
  monitor: TrainingMonitor,
): Promise<GenerativeModel> {
  const itemCount = data.contents.length;
  const histories = withExamples(data.histories);
  const random = new Random(given.seed);
  const stage = new RankerStage(histories, itemCount, random, monitor);
  const { layout, periods, questions } = stage;
  const stepCount = stepCountOf(stepsIn(histories, layout), layout.hasOrders ? 0 : 1);
  const settings = resolveSettings(given, itemCount, countExamples(histories), stepCount);
  const training = periods?.training ?? histories;
  const eventCounts = countEvents(data.histories, itemCount);
  const prepared = await prepareItems(data, { settings, eventCounts }, random, monitor);
  const { content, ...items } = prepared;
  const early = learnsIds(data, settings)
    ? undefined
    : await idsOfContent({ ...data, histories: training }, prepared, random, monitor);

  const kind = given.adviser;
  const second =
    kind === "none" || !periods
      ? undefined
      : await trainAdviser(kind, data, { seed: given.seed }, stage, monitor).catch(asAdvisersError);
  data.dropContents?.();
  const learner = await createLearner({ ...items, content, layout }, histories, settings, random, {
    threads,
  });
  const current = (): Promise<TrainedNetwork> => networkOf(learner, { ...items, layout }, content);
  let rankerWork: RankerWork | undefined;
  try {
    const loop = new TrainingLoop(learner, settings, monitor);
    await loop.climb(
      training,
      periods && (async () => check(await current(), periods, questions, monitor)),
    );
    rankerWork = await stage.start(
      async (asked) => listMakersOf(await current(), content, periods as Periods, asked, monitor),
      second?.early,
    );
    await loop.finish(histories);
    const network = await current();
    const { codeReport, ...ids } = early ?? (await idsOfVectors(network, content, random, monitor));
    const decoder = await fitDecoder({ ...network, ...ids, layout }, histories, random, monitor);

    const fitted = await rankerWork?.finish();
    const report = data.storedTokenizer?.hasSeenEvents
      ? { curve: loop.curve, warnings: [borrowedWarning] }
      : reportWith(loop.curve, fitted?.validation);
    const adviser = second?.early && fitted && { kind, model: second.model };
    if (kind !== "none" && !adviser)
      report.warnings = [...(report.warnings ?? []), noAdviserWarning];
    // The network alone loses to the counts on orders, so with no ranker it leaves those lists to them.
    const ranker =
      fitted?.ranker ?? unfittedRanker(layout.hasOrders ? [] : stage.listsFor(), random);
    const canContinue = fitted && !adviser && !data.givenCodes;
    return {
      ...network,
      ...ids,
      weights: { ...network.weights, ...decoder },
      transitions: countTransitions(data.histories, itemCount),
      ...ranker,
      adviser,
      lineage: canContinue ? lineageOf(given, itemCount, data.histories) : undefined,
      report: { ...report, codes: codeReport },
    };
  } finally {
    await rankerWork?.stop();
    await learner.release();
  }
}

/** Its first sentence gives the cause. The rest names settings, which an adviser does not take. */
function asAdvisersError(error: Error): never {
  if (!(error instanceof InputError)) throw error;
  const [cause] = error.message.split(/(?<=\.) /);
  throw new InputError(
    `The adviser cannot be trained. ${cause} Choose another "adviser", or leave it out.`,
  );
}

async function fitDecoder(
  model: FirstStage & { layout: StepLayout },
  histories: Histories,
  random: Random,
  monitor: TrainingMonitor,
): Promise<StoredWeights> {
  const { epochs, codeLossWeight, batchSize } = model.settings;
  const learner = await createDecoderLearner(model, histories, random, { threads });
  // A small shop's pass is only a few steps.
  const leastPasses = Math.min(
    epochs,
    (leastDecoderSteps * batchSize) / (learner.epochSize?.(histories) ?? 1),
  );
  // Learned IDs start near the network's own scores, and more passes only learn the events by heart.
  const usualPasses = clamp(epochs / 4, 1, 4) * (model.tokenizer.kind === "learned" ? 1 : 3);
  const passes = 2 * codeLossWeight * Math.max(usualPasses, leastPasses);
  try {
    const schedule = { learningRate: decoderRate, epochs: passes, patience: Infinity };
    await new TrainingLoop(learner, schedule, monitor).fit("Training the decoder", histories);
    return await learner.current();
  } finally {
    await learner.release();
  }
}

async function check(
  model: TrainedNetwork,
  { histories }: Periods,
  all: TimedQuestion[],
  monitor: TrainingMonitor,
): Promise<number> {
  const questions = all
    .filter(({ isReported }) => !isReported)
    .slice(0, casesPerCheck(model.eventCounts.length) / (model.layout?.hasOrders ? 20 : 1));
  const options = { threads, onProgress: monitor.checkCanceled };
  const { lists } = await shortlistsOf(model, histories, questions, 100, options);
  return meanBy(
    [...questions.keys()],
    (at) => figuresOf(lists[at], questions[at].wanted, 100).ndcg,
  );
}
