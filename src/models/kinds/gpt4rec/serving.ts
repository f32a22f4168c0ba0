// Ranks with GPT4Rec: writes search queries, and looks them up among the eligible items' titles.

import { clamp } from "es-toolkit/math";
import { LRUCache } from "lru-cache";
import { Bm25 } from "../../../search/bm25.js";
import type { ModelFile } from "../../model-file.js";
import type { Interest, Ranking, ServingModel } from "../../serving.js";
import type { Gpt4RecModel } from "./model.js";
import { QueryWriter } from "./query-writer.js";
import { expectedMatches, retrieve } from "./retrieval.js";

/** One query for each item does best, within what a request can afford. */
export const [leastQueries, mostQueries] = [20, 64];

export async function loadGpt4Rec(file: ModelFile<Gpt4RecModel>): Promise<ServingModel> {
  const { model, itemNumbers } = file;
  const index = new Bm25();
  for (const [row, title] of model.titles.entries()) index.put(itemNumbers[row], title);
  const writer = await QueryWriter.compile(model);
  // A list asks for candidates, and then for the scores of all that its sources have found.
  const written = new LRUCache<string, Interest[]>({
    maxSize: 4_000_000,
    sizeCalculation: (interests, key) => key.length + 100 * interests.length,
  });
  return {
    detailCount: 0,
    async recommend(eligible, options, queries): Promise<Ranking[]> {
      const { count, beamWidth: given, isComparing } = options;
      const usual = isComparing ? leastQueries : clamp(count, leastQueries, mostQueries);
      const beamWidth = Math.min(given ?? usual, mostQueries);
      const rankings: Ranking[] = [];
      for (const { history, masked } of queries) {
        const titles = history.map((item) => index.titleOf(item));
        const key = JSON.stringify([beamWidth, titles]);
        const interests = written.get(key) ?? (await writer.write(titles, beamWidth));
        written.set(key, interests);
        const left = new Set(masked);
        const isAllowed = (item: number): boolean => eligible.items.has(item) && !left.has(item);
        const search = { index, settings: model.settings, isAllowed };
        const entries = (isComparing ? expectedMatches : retrieve)(search, interests, count);
        rankings.push({ entries, interests, beamWidth, isExact: false });
      }
      return rankings;
    },
    async update({ reworded, removed }): Promise<void> {
      for (const item of removed) index.put(item, undefined);
      for (const { item, content } of reworded) index.put(item, content.title);
    },
    release: (): Promise<void> => writer.release(),
  };
}
