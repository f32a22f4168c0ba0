// Ranks with an imported model. It knows only the items of its codes file, and returns no other.

import { Bitmap } from "../../../engine/bitmap.js";
import { type EligibleItems, LiveTries } from "../../../engine/live-tries.js";
import { memoize } from "../../../memoize.js";
import { CodeSearch } from "../../code-search.js";
import type { ModelFile } from "../../model-file.js";
import type { DecodingModel, Ranking, ServingOptions } from "../../serving.js";
import type { ImportedModel } from "./model.js";
import { compileScorer } from "./scorer.js";

export async function loadImported(
  { model, itemNumbers }: ModelFile<ImportedModel>,
  { trieCacheBytes }: ServingOptions,
): Promise<DecodingModel> {
  const { depth, codebookSize } = model;
  const itemCount = itemNumbers.reduce((most, item) => Math.max(most, item + 1), 0);
  const table = { depth, codebookSize, codes: new Uint16Array(itemCount * depth) };
  itemNumbers.forEach((item, row) => {
    table.codes.set(model.codes.subarray(row * depth, (row + 1) * depth), item * depth);
  });
  const known = new Bitmap(itemNumbers);
  const tries = new LiveTries(table, known, trieCacheBytes);
  const scorer = await compileScorer(model, table, tries.whole());
  const search = new CodeSearch(table, tries, scorer);
  const isKnown = (item: number): boolean => known.has(item);
  const knownPart = memoize((items: Bitmap) => items.new_intersection(known));
  const knownOf = (all: EligibleItems): EligibleItems => ({ ...all, items: knownPart(all.items) });

  return {
    detailCount: 0,
    levels: depth,
    // A history with no known item gets an empty list.
    async recommend(eligible, options, queries): Promise<Ranking[]> {
      const own = queries.map((query) => ({
        history: query.history.filter(isKnown),
        masked: query.masked.filter(isKnown),
      }));
      const asked = own.filter(({ history }) => history.length > 0);
      const rankings = await search.rank(knownOf(eligible), options, asked);
      return own.map((query) => rankings[asked.indexOf(query)] ?? { entries: [], isExact: true });
    },
    // Its codes come from a file and not from an item's words, so an edit changes nothing.
    update: async (): Promise<void> => {},
    semanticIds: async (items) =>
      items.map((item) => (isKnown(item) ? [...tries.codesOf(item)] : [])),
    reportTrie: async (eligible) => tries.report(knownOf(eligible)),
    trieCacheStats: () => tries.stats,
    async release(): Promise<void> {
      tries.clear();
      await scorer.release();
    },
  };
}
