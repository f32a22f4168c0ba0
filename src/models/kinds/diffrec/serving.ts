// Ranks with DiffRec: every eligible item that had events at training, by its restored value.

import type { ModelFile } from "../../model-file.js";
import type { Ranking, ServingModel } from "../../serving.js";
import type { DiffRecModel } from "./model.js";
import { Scorer } from "./scorer.js";

export async function loadDiffRec(file: ModelFile<DiffRecModel>): Promise<ServingModel> {
  const { model, itemNumbers } = file;
  const items = model.columns.rows.map((row) => itemNumbers[row]);
  const scorer = await Scorer.compile(model, items);
  return {
    detailCount: 0,
    async recommend(eligible, { count }, queries): Promise<Ranking[]> {
      const histories = queries.map(({ history }) => history);
      const lists = await scorer.best(histories, count, (at) => {
        const masked = new Set(queries[at].masked);
        return (item) => eligible.items.has(item) && !masked.has(item);
      });
      return lists.map((entries) => ({ entries, isExact: true }));
    },
    // It reads no words.
    update: async (): Promise<void> => {},
    release: (): Promise<void> => scorer.release(),
  };
}
