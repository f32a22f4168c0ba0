// Sends the requests that are ready together, and share a model, a filter and options, in one call.

import DataLoader from "dataloader";
import type { EligibleItems } from "../engine/live-tries.js";
import type { Ranking, RankOptions, RankQuery } from "../models/ranker.js";
import type { LoadedModel } from "./loaded-models.js";

export interface RankTask {
  model: LoadedModel;
  eligible: EligibleItems;
  options: RankOptions;
  query: RankQuery;
}

export function rankLoader(): DataLoader<RankTask, Ranking> {
  return new DataLoader(rankAll, { cache: false });
}

async function rankAll(tasks: readonly RankTask[]): Promise<(Ranking | Error)[]> {
  const identities = new Map<object, number>();
  const identity = (object: object): number => {
    if (!identities.has(object)) identities.set(object, identities.size);
    return identities.get(object) as number;
  };
  const batches = new Map<string, number[]>();
  tasks.forEach(({ model, eligible, options }, at) => {
    const key = JSON.stringify([identity(model), identity(eligible.items), options]);
    if (!batches.get(key)?.push(at)) batches.set(key, [at]);
  });

  const results: (Ranking | Error)[] = [];
  const rank = async (batch: number[]): Promise<void> => {
    const { model, eligible, options } = tasks[batch[0]];
    const queries = batch.map((at) => tasks[at].query);
    const ranked = await model.thread.ranker
      .rank(eligible, options, queries)
      .catch((e: Error) => e);
    for (const [row, at] of batch.entries())
      results[at] = Array.isArray(ranked) ? ranked[row] : ranked;
  };
  await Promise.all([...batches.values()].map(rank));
  return results;
}
