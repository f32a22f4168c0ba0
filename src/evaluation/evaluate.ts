// Trains a model without the held-out events, and asks for every user's list as a client would.

import type { Database } from "../catalog/database.js";
import { type CatalogTrainingData, readTrainingData } from "../catalog/training-data.js";
import type { ScoredItem } from "../engine/best-items.js";
import type { Histories } from "../models/histories.js";
import { modelFormat } from "../models/model-file.js";
import type { ModelSource } from "../recommend/loaded-models.js";
import { Popularity } from "../recommend/popularity.js";
import { Recommender } from "../recommend/recommender.js";
import type { RecommendationOptions } from "../recommend/request.js";
import { type TrainingOptions, type TrainingTask, trainInThread } from "../workers/training.js";
import { listLength, type Metrics, metricsOf, type Outcome } from "./metrics.js";
import { type Case, leaveOneOut, type SplitName } from "./split.js";

export interface EvaluationTask extends Omit<TrainingTask, "data"> {
  split: SplitName;
  beamWidth?: number;
}

export interface Report {
  kind: string;
  settings: unknown;
  split: SplitName;
  users: number;
  items: number;
  results: ({ name: string; options?: RecommendationOptions } & Metrics)[];
}

type Recommend = (history: number[]) => Promise<ScoredItem[]>;

const decodings: [string, RecommendationOptions][] = [
  ["beam", { strategy: "BEAM", rescore: true }],
  ["beam, no rescoring", { strategy: "BEAM", rescore: false }],
  ["exhaustive", { strategy: "EXHAUSTIVE", rescore: true }],
];
const usersAtOnce = 256;

export async function evaluate(
  db: Database,
  { split, beamWidth, ...task }: EvaluationTask,
  monitor: TrainingOptions = {},
): Promise<Report> {
  const data = await readTrainingData(db);
  const { training, cases } = leaveOneOut(data.histories, split);
  const unsaved = await train(task, { ...data, histories: training }, monitor);
  // The whole catalog is ranked, so that the figures do not move with today's stock.
  const recommender = await Recommender.open(db, { unsaved, isEnforced: false });
  const { items: index } = recommender.live.constraints;
  const measure = (name: string, recommend: Recommend): Promise<Metrics> =>
    runCases(name, cases, data.itemNumbers, recommend, monitor);
  try {
    const results: Report["results"] = [];
    for (const [name, decoding] of decodings) {
      const options = { ...decoding, beamWidth };
      const metrics = await measure(name, async (history) => {
        const page = await recommender.rank({
          recentItemIds: history.map((item) => index.idOf(item)),
          options: { ...options, model: unsaved.record.id },
          first: listLength,
        });
        return page.entries;
      });
      results.push({ name, options, ...metrics });
    }
    const popular = byPopularity(recommender, training, data.itemNumbers);
    results.push({ name: "popularity", ...(await measure("popularity", popular)) });
    const { kind, settings } = unsaved.record;
    return { kind, settings, split, users: cases.length, items: data.contents.length, results };
  } finally {
    await recommender.close();
  }
}

async function train(
  task: Omit<TrainingTask, "data">,
  data: CatalogTrainingData,
  monitor: TrainingOptions,
): Promise<ModelSource> {
  const { kind, settings, bytes } = await trainInThread({ ...task, data }, monitor);
  const record = {
    id: "under-evaluation",
    kind,
    settings,
    report: null,
    formatVersion: modelFormat,
    catalogVersion: BigInt(data.catalogVersion),
    complete: true,
    createdAt: new Date(),
  };
  return { record, bytes };
}

/** By the training events alone, whatever their age. */
function byPopularity(
  recommender: Recommender,
  training: Histories,
  itemNumbers: Int32Array,
): Recommend {
  const { items } = recommender.live.constraints;
  const popularity = new Popularity(items);
  popularity.add(
    Array.from(training.items, (row) => ({
      itemId: items.idOf(itemNumbers[row]),
      seconds: 0,
      count: 1,
    })),
  );
  return async (history) => popularity.best(items.listed, new Set(history), listLength);
}

async function runCases(
  name: string,
  cases: Case[],
  itemNumbers: Int32Array,
  recommend: Recommend,
  { report, signal }: TrainingOptions,
): Promise<Metrics> {
  const outcomeOf = async ({ history, target }: Case): Promise<Outcome> => {
    const list = await recommend(Array.from(history, (row) => itemNumbers[row]));
    return {
      position: list.findIndex(({ item }) => item === itemNumbers[target]),
      length: list.length,
    };
  };
  const outcomes: Outcome[] = [];
  for (let from = 0; from < cases.length; from += usersAtOnce) {
    signal?.throwIfAborted();
    outcomes.push(...(await Promise.all(cases.slice(from, from + usersAtOnce).map(outcomeOf))));
    report?.({ stage: name, done: outcomes.length, total: cases.length });
  }
  return metricsOf(outcomes);
}
