// Trains the generative model: content vectors, semantic IDs, the network and its second stage.

import { meanBy } from "es-toolkit/math";
import { countEvents, countExamples, withExamples } from "../../models/histories.js";
import { stepCountOf, stepsIn } from "../../models/kinds/generative/batches.js";
import { createLearner } from "../../models/kinds/generative/fit-network.js";
import { catalogVectors } from "../../models/kinds/generative/item-encoder.js";
import type { FirstStage, GenerativeModel } from "../../models/kinds/generative/model.js";
import { prepareItems } from "../../models/kinds/generative/prepare-items.js";
import {
  type GenerativeSettings,
  resolveSettings,
} from "../../models/kinds/generative/settings.js";
import { layoutOf, type StepLayout } from "../../models/kinds/generative/steps.js";
import type { TrainingReport } from "../../models/learning.js";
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
import { TrainingLoop } from "../loop.js";
import { candidateLists, shortlistLength } from "../ranker/candidate-lists.js";
import { type FittedRanker, fitRanker, rankLists, unfittedRanker } from "../ranker/fit-ranker.js";
import { dividePeriods, type Periods } from "../ranker/hold-out.js";
import { questionsOf, type TimedQuestion } from "../ranker/questions.js";
import { validationOf } from "../ranker/report.js";
import { shortlistsOf } from "../ranker/shortlists.js";
import { figuresOf } from "../replay/tasks.js";
import { reportWith } from "../validation.js";

/** With fewer to learn from, a ranker does worse with a cart than the counts' own formula. */
const leastCarts = 1_000;
const borrowedWarning =
  "The model has no validation figures, since its tokenizer may have learned from the events that were held out. A file from espalier tokenizer avoids that.";

export async function trainGenerative(
  data: TrainingData,
  given: GenerativeSettings,
  monitor: TrainingMonitor,
): Promise<GenerativeModel> {
  const itemCount = data.contents.length;
  const histories = withExamples(data.histories);
  const layout = layoutOf(histories);
  const stepCount = stepCountOf(stepsIn(histories, layout), layout.hasOrders ? 0 : 1);
  const resolved = resolveSettings(given, itemCount, countExamples(histories), stepCount);
  const random = new Random(resolved.seed);
  const periods = dividePeriods(histories, itemCount, layout.hasOrders, random);
  const questions = periods ? questionsOf(periods, random) : [];
  const training = periods?.training ?? histories;
  const eventCounts = countEvents(data.histories, itemCount);
  const { content, codeReport, ...items } = await prepareItems(
    { ...data, histories: training },
    { settings: resolved, eventCounts },
    random,
    monitor,
  );

  data.dropContents?.();
  const { settings } = items;
  const learner = await createLearner({ ...items, content, layout }, histories, settings, random, {
    threads,
  });
  const firstStage = async (): Promise<FirstStage> => {
    const { weights, learned } = await learner.current();
    const unfinished = { ...items, layout, weights, learned: await quantizeMatrix(learned) };
    return { ...unfinished, vectors: await catalogVectors(unfinished, content) };
  };
  try {
    const loop = new TrainingLoop(learner, settings, monitor);
    await loop.climb(
      training,
      periods && (async () => check(await firstStage(), periods, questions, monitor)),
    );
    const fitted =
      periods && (await fitTo(await firstStage(), content, periods, questions, random, monitor));
    await loop.finish(histories);
    const report = data.storedTokenizer?.hasSeenEvents
      ? { curve: loop.curve, warnings: [borrowedWarning] }
      : reportWith(loop.curve, fitted?.validation);
    // The network alone loses to the counts on orders, so with no ranker it leaves those lists to them.
    const ranker =
      fitted?.ranker ?? unfittedRanker(layout.hasOrders ? [] : listsFor(layout), random);
    return {
      ...(await firstStage()),
      transitions: countTransitions(data.histories, itemCount),
      ...ranker,
      report: { ...report, codes: codeReport },
    };
  } finally {
    await learner.release();
  }
}

/**
 * The kinds of list that such events can teach. The others go by the counts' own formulas. Orders
 * show companions, so a ranker that learned from them would offer those as alternatives too.
 */
function listsFor({ hasOrders }: StepLayout, questions: TimedQuestion[] = []): string[] {
  const carts = questions.filter(({ cart, isReported }) => cart.length > 0 && !isReported);
  const forOrders = carts.length >= leastCarts ? ["boughtTogether", "buyAgain"] : [];
  return ["forYou", "rank", "search", ...(hasOrders ? forOrders : ["similar"])];
}

async function check(
  model: FirstStage,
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

async function fitTo(
  model: FirstStage,
  content: Matrix,
  periods: Periods,
  questions: TimedQuestion[],
  random: Random,
  monitor: TrainingMonitor,
): Promise<{ ranker: FittedRanker; validation: TrainingReport["validation"] } | undefined> {
  const options = { threads, onProgress: stageOf(monitor, "Validating") };
  const shortlists = await shortlistsOf(
    model,
    periods.histories,
    questions,
    shortlistLength,
    options,
  );
  const unlearned = { ...model, learned: sharedRows(content.shape[0], model.settings.width) };
  const asNew = await catalogVectors(unlearned, content);
  const replaying = stageOf(monitor, "Replaying the counts");
  const { fitted, reported } = await candidateLists(
    model,
    asNew,
    periods,
    questions,
    shortlists,
    random,
    replaying,
  );
  if (fitted.length === 0) return undefined;
  const kinds = listsFor(model.layout as StepLayout, questions);
  const ranker = await fitRanker(
    fitted,
    kinds,
    random,
    stageOf(monitor, "Fitting the second stage"),
  );
  for (const question of reported.keys())
    if (question.cart.length > 0 && !kinds.includes("boughtTogether")) reported.delete(question);
  const answers = await rankLists([...reported.values()], ranker);
  return { ranker, validation: validationOf(periods, [...reported.keys()], answers) };
}
