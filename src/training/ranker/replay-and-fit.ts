// Replays the counts, fits a ranker to the lists that they give, and reports its figures. All that
// this takes is plain data, so it can run in another thread while the network goes on learning.

import { stageOf, type TrainingMonitor, type TrainingReport } from "../../models/learning.js";
import { Random } from "../../tensor/random.js";
import { candidateLists, type ListMakers, type Lists } from "./candidate-lists.js";
import { type FittedRanker, fitRanker, rankLists } from "./fit-ranker.js";
import type { Periods } from "./hold-out.js";
import type { TimedQuestion } from "./questions.js";
import { validationOf } from "./report.js";

export interface RankerTask {
  periods: Periods;
  questions: TimedQuestion[];
  /** With an adviser, the task cannot leave its thread. */
  makers: ListMakers;
  hasOrders: boolean;
  /** The kinds of list that the ranker is for. */
  kinds: string[];
  seed: number;
}

export interface Fitted {
  ranker: FittedRanker;
  validation: TrainingReport["validation"];
}

/** Undefined if no list held a right item. */
export async function replayAndFit(
  task: RankerTask,
  monitor: TrainingMonitor,
): Promise<Fitted | undefined> {
  const random = new Random(task.seed);
  const lists = await replay(task, random, monitor);
  if (lists.fitted.length === 0) return undefined;
  const onProgress = stageOf(monitor, "Fitting the second stage");
  const ranker = await fitRanker(lists.fitted, task.kinds, random, onProgress);
  return { ranker, validation: await figuresOf(task, lists, ranker) };
}

/** The figures of a ranker that was fitted earlier. */
export async function reportOn(
  task: RankerTask,
  ranker: FittedRanker,
  monitor: TrainingMonitor,
): Promise<TrainingReport["validation"]> {
  return figuresOf(task, await replay(task, new Random(task.seed), monitor), ranker);
}

function replay(
  { makers, hasOrders, periods, questions }: RankerTask,
  random: Random,
  monitor: TrainingMonitor,
): Promise<Lists> {
  const onProgress = stageOf(monitor, "Replaying the counts");
  return candidateLists({ ...makers, hasOrders }, periods, questions, random, onProgress);
}

async function figuresOf(
  { periods, kinds }: RankerTask,
  { reported }: Lists,
  ranker: FittedRanker,
): Promise<TrainingReport["validation"]> {
  for (const question of reported.keys())
    if (question.cart.length > 0 && !kinds.includes("boughtTogether")) reported.delete(question);
  const answers = await rankLists([...reported.values()], ranker);
  return validationOf(periods, [...reported.keys()], answers);
}
