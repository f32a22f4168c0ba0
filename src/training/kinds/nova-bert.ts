// Trains NOVA-BERT.

import { type Case, countEvents, detailOf, withExamples } from "../../models/histories.js";
import { chooseFeatures, itemCoder, slotCount } from "../../models/kinds/nova-bert/features.js";
import { startingVectors, withVectors } from "../../models/kinds/nova-bert/item-vectors.js";
import { createLearner } from "../../models/kinds/nova-bert/learner.js";
import type { NovaModel } from "../../models/kinds/nova-bert/model.js";
import { type PastEvent, queriesOf, queryGraph } from "../../models/kinds/nova-bert/queries.js";
import { type NovaSettings, resolveSettings } from "../../models/kinds/nova-bert/settings.js";
import {
  stageOf,
  type TrainingData,
  type TrainingMonitor,
  trainingThreads as threads,
} from "../../models/learning.js";
import { casesPerCheck, topRows } from "../../models/top-rows.js";
import { indicesBelow } from "../../tensor/matrix.js";
import { Random } from "../../tensor/random.js";
import { withSession } from "../../tensor/session.js";
import { TrainingLoop } from "../loop.js";
import { figuresAt, type Guide, type HeldOut, reportOf, seenBy } from "../validation.js";

const mostQuestions = 12_000;

export async function trainNova(
  data: TrainingData,
  given: NovaSettings,
  { heldOut, onClimbed }: Guide,
  monitor: TrainingMonitor,
): Promise<NovaModel> {
  const { contents } = data;
  const itemCount = contents.length;
  const histories = withExamples(data.histories);
  const settings = resolveSettings(given, histories.items.length, histories.offsets.length - 1);
  const random = new Random(settings.seed);
  const features = chooseFeatures(contents, histories, settings.attributes);
  const slots = slotCount(features);
  const attributeCodes = new Uint16Array(new SharedArrayBuffer(2 * itemCount * slots));
  const codesOf = itemCoder(features);
  for (const [row, content] of contents.entries())
    attributeCodes.set(codesOf(content), row * slots);

  data.dropContents?.();
  const fixed = { settings, features, attributeCodes };
  const eventCounts = countEvents(histories, itemCount);
  const meanLength = Math.max(1, histories.items.length / (histories.offsets.length - 1));
  const training = heldOut?.training ?? histories;
  const knownRows = indicesBelow(itemCount).filter((row) => eventCounts[row] > 0);
  const fitting = { random, threads, onProgress: stageOf(monitor, "Relating items") };
  const learned = await startingVectors(training, knownRows, itemCount, settings, fitting);
  const learner = await createLearner(fixed, { learned, knownRows, meanLength }, random, {
    threads,
  });
  const current = async (): Promise<NovaModel> =>
    withVectors({ ...fixed, weights: await learner.current() }, learned);
  const validate = async (all: HeldOut): Promise<number[]> =>
    positionsOf(await current(), all, monitor);
  try {
    const loop = new TrainingLoop(learner, settings, monitor);
    await loop.climb(
      training,
      heldOut && (async () => figuresAt(100, await validate(heldOut)).ndcg),
    );
    const validated = heldOut && { heldOut, positions: await validate(heldOut) };
    onClimbed(await current(), mostQuestions);
    await loop.finish(histories);
    return { ...(await current()), report: reportOf(loop.curve, validated) };
  } finally {
    await learner.release();
  }
}

async function positionsOf(
  model: NovaModel,
  { histories, itemCount, cases: all }: HeldOut,
  monitor: TrainingMonitor,
): Promise<number[]> {
  const cases = all.slice(0, casesPerCheck(itemCount));
  const slots = slotCount(model.features);
  const eventsBefore = ({ start, event }: Case): PastEvent[] => {
    const count = Math.min(event - start, model.settings.historyLength);
    return Array.from(indicesBelow(count), (at) => {
      const row = histories.items[event - count + at];
      const attributeCodes = model.attributeCodes.subarray(row * slots, (row + 1) * slots);
      return { row, attributeCodes, detail: detailOf(histories, event - count + at) };
    });
  };
  const queries = await withSession(queryGraph(model), { threads }, (session) =>
    queriesOf(session, model, cases.length, (at) => eventsBefore(cases[at])),
  );
  const options = { threads, onProgress: monitor.checkCanceled };
  const seenOf = (at: number): Set<number> => seenBy(histories, cases[at]);
  const lists = await topRows(queries, model.targets, 100, seenOf, options);
  return cases.map(({ event }, at) => lists[at].indexOf(histories.items[event]));
}
