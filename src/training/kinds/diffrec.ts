// Trains DiffRec.

import { countEvents } from "../../models/histories.js";
import { clusterColumns } from "../../models/kinds/diffrec/columns.js";
import { withFold } from "../../models/kinds/diffrec/denoiser.js";
import { countUsers, createLearner } from "../../models/kinds/diffrec/learner.js";
import type { DiffRecModel } from "../../models/kinds/diffrec/model.js";
import { Scorer } from "../../models/kinds/diffrec/scorer.js";
import {
  type DiffRecSettings,
  resolveSettings,
  weightCount,
} from "../../models/kinds/diffrec/settings.js";
import {
  stageOf,
  type TrainingData,
  type TrainingMonitor,
  trainingThreads as threads,
} from "../../models/learning.js";
import { checkWeightsFit } from "../../models/memory.js";
import { indicesBelow } from "../../tensor/matrix.js";
import { Random } from "../../tensor/random.js";
import { countParameters } from "../../tensor/weights.js";
import { TrainingLoop } from "../loop.js";
import { figuresAt, type Guide, type HeldOut, reportOf } from "../validation.js";

const [casesPerCheck, mostQuestions] = [4_000, 6_000];

export async function trainDiffRec(
  data: TrainingData,
  given: DiffRecSettings,
  { heldOut, onClimbed }: Guide,
  monitor: TrainingMonitor,
): Promise<DiffRecModel> {
  const { histories } = data;
  const itemCount = data.contents.length;
  const eventCounts = countEvents(histories, itemCount);
  const rows = indicesBelow(itemCount).filter((row) => eventCounts[row] > 0);
  const settings = resolveSettings(given, rows.length, countUsers(histories));
  checkWeightsFit(
    weightCount(settings, rows.length),
    `DiffRec on ${rows.length} items with events`,
    `Use ${settings.latent ? 'more "clusters"' : "--set latent=true"}, narrower "hidden" layers, or --kind generative, which needs a few hundred bytes an item.`,
  );
  data.dropContents?.();

  const random = new Random(settings.seed);
  const training = heldOut?.training ?? histories;
  const fitting = { random, threads, onProgress: stageOf(monitor, "Clustering items") };
  const columns = settings.latent
    ? await clusterColumns(training, rows, settings.clusters, fitting)
    : { rows, clusterSizes: [rows.length] };
  const learner = await createLearner({ settings, columns }, random, { threads });
  let parameters = 0;
  const current = async (): Promise<DiffRecModel> => {
    const learned = await learner.current();
    parameters = countParameters(learned);
    return { settings, columns, weights: await withFold(learned, { threads }) };
  };
  try {
    const loop = new TrainingLoop(learner, settings, monitor);
    const validate = async (all: HeldOut): Promise<number[]> => positionsOf(await current(), all);
    await loop.climb(
      training,
      heldOut && (async () => figuresAt(100, await validate(heldOut)).ndcg),
    );
    const validated = heldOut && { heldOut, positions: await validate(heldOut) };
    onClimbed(await current(), mostQuestions);
    await loop.finish(histories);
    return { ...(await current()), report: { ...reportOf(loop.curve, validated), parameters } };
  } finally {
    await learner.release();
  }
}

/** Each case's rank. DiffRec hardly reads order, so one list serves all of a user's cases. */
async function positionsOf(model: DiffRecModel, { histories, cases }: HeldOut): Promise<number[]> {
  const { items } = histories;
  const checked = cases.slice(0, casesPerCheck);
  const ends = new Map(checked.map(({ start, event }) => [start, event]));
  for (const { start, event } of cases) if (event < (ends.get(start) ?? -1)) ends.set(start, event);
  const known = Array.from(ends, ([start, end]) => items.subarray(start, end));
  const scorer = await Scorer.compile(model, model.columns.rows, { threads });
  const lists = await scorer
    .best(known, 100, (at) => {
      const seen = new Set(known[at]);
      return (row) => !seen.has(row);
    })
    .finally(() => scorer.release());
  const listOf = new Map(Array.from(ends.keys(), (start, at) => [start, lists[at]]));
  return checked.map(
    ({ start, event }) => listOf.get(start)?.findIndex(({ item }) => item === items[event]) ?? -1,
  );
}
