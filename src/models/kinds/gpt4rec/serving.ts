// Ranks with GPT4Rec: writes search queries, and looks them up among the eligible items' titles.

import { clamp } from "es-toolkit/math";
import { Bm25 } from "../../../search/bm25.js";
import type { ModelFile } from "../../model-file.js";
import type { Ranking, ServingModel } from "../../serving.js";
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
  return {
    detailCount: 0,
    async recommend(eligible, options, queries): Promise<Ranking[]> {
      const { count, beamWidth: given, isComparing } = options;
      const beamWidth = Math.min(given ?? clamp(count, leastQueries, mostQueries), mostQueries);
      const rankings: Ranking[] = [];
      for (const { history, masked } of queries) {
        const titles = history.map((item) => index.titleOf(item));
        const interests = await writer.write(titles, beamWidth);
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
