// Sends the requests that wait for a model, and share a filter and options, in one call.

import type DataLoader from "dataloader";
import type { EligibleItems } from "../engine/live-tries.js";
import { InputError } from "../errors.js";
import type { Ranking, RankOptions, RankQuery } from "../models/ranker.js";
import type { RankingThreads } from "../models/threads/model-threads.js";
import { batchLoader } from "./batching.js";

export interface RankTask {
  eligible: EligibleItems;
  options: RankOptions;
  query: RankQuery;
  isAbandoned?(): boolean;
}

export interface BatchRanking extends Ranking {
  batchSize: number;
}

export function rankLoader(threads: RankingThreads): DataLoader<RankTask, BatchRanking> {
  return batchLoader((tasks) => rankAll(threads, tasks), threads.count);
}

async function rankAll(
  { ranker }: RankingThreads,
  tasks: readonly RankTask[],
): Promise<(BatchRanking | Error)[]> {
  const results: (BatchRanking | Error)[] = [];
  const batches = new Map<object, Map<string, number[]>>();
  for (const [at, { eligible, options, isAbandoned }] of tasks.entries()) {
    if (isAbandoned?.()) {
      results[at] = new InputError("The client left before its turn.");
      continue;
    }
    const byOptions = batches.get(eligible.items) ?? new Map<string, number[]>();
    batches.set(eligible.items, byOptions);
    const key = JSON.stringify(options);
    if (!byOptions.get(key)?.push(at)) byOptions.set(key, [at]);
  }

  const rank = async (batch: number[]): Promise<void> => {
    const { eligible, options } = tasks[batch[0]];
    const queries = batch.map((at) => tasks[at].query);
    const ranked = await ranker.rank(eligible, options, queries).catch((error: Error) => error);
    for (const [row, at] of batch.entries()) {
      results[at] = Array.isArray(ranked) ? { ...ranked[row], batchSize: batch.length } : ranked;
    }
  };
  await Promise.all(
    [...batches.values()].flatMap((byOptions) => [...byOptions.values()].map(rank)),
  );
  return results;
}
