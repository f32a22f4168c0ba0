// Ranks with DiffRec: every eligible item that had events at training, by its restored value.

import type { ModelFile } from "../../model-file.js";
import type { Ranking, ServingModel } from "../../serving.js";
import type { DiffRecModel } from "./model.js";
import { Scorer } from "./scorer.js";

export async function loadDiffRec({
  model,
  itemNumbers,
}: ModelFile<DiffRecModel>): Promise<ServingModel> {
  const scorer = await Scorer.compile(
    model,
    model.columns.rows.map((row) => itemNumbers[row]),
  );
  return {
    detailCount: 0,
    async recommend(eligible, { count }, queries): Promise<Ranking[]> {
      const lists = await scorer.best(
        queries.map(({ history }) => history),
        count,
        (at) => {
          const masked = new Set(queries[at].masked);
          return (item) => eligible.items.has(item) && !masked.has(item);
        },
      );
      return lists.map((entries) => ({ entries, isExact: true }));
    },
    // It reads no words.
    update: async (): Promise<void> => {},
    release: (): Promise<void> => scorer.release(),
  };
}
