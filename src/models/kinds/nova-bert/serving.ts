// Ranks with NOVA-BERT: every eligible item that had events at training, by its vector.

import { numbersIn } from "../../../engine/bitmap.js";
import { compile } from "../../../tensor/session.js";
import { type ModelFile, rowsByItem } from "../../model-file.js";
import type { Ranking, RankQuery, ServingModel } from "../../serving.js";
import { RowScorer } from "../../top-rows.js";
import { itemCoder, slotCount } from "./features.js";
import type { NovaModel } from "./model.js";
import { type PastEvent, queriesOf, queryGraph } from "./queries.js";

export async function loadNova(file: ModelFile<NovaModel>): Promise<ServingModel> {
  const { model, itemNumbers } = file;
  const { settings, features, attributeCodes } = model;
  const encoder = await compile(queryGraph(model));
  const scorer = await RowScorer.compile(model.targets);
  const rows = rowsByItem(itemNumbers);
  const rowOf = (item: number): number => rows[item] ?? -1;
  const codesOf = itemCoder(features);
  // A new item cannot be scored, but its attributes count in a history.
  const laterCodes = new Map<number, number[]>();
  const hasDetails = features.types.length + features.ratings.length > 0;

  function eventsOf({ history, details = [] }: RankQuery): PastEvent[] {
    const slots = slotCount(features);
    return history.slice(-settings.historyLength).map((item, at, { length }) => {
      const row = rowOf(item);
      const trained = row < 0 ? [] : attributeCodes.subarray(row * slots, (row + 1) * slots);
      const detail = details.at(at - length);
      return { row, attributeCodes: laterCodes.get(item) ?? trained, detail };
    });
  }

  return {
    detailCount: hasDetails && settings.side !== "none" ? settings.historyLength : 0,
    async recommend(eligible, { count }, queries): Promise<Ranking[]> {
      const candidates = numbersIn(eligible.items)
        .map(rowOf)
        .filter((row) => row >= 0 && model.vectors.scales[row] > 0);
      const states = await queriesOf(encoder, model, queries.length, (at) => eventsOf(queries[at]));
      const maskedOf = (at: number): number[] => queries[at].masked.map(rowOf);
      const lists = await scorer.best(states, candidates, count, maskedOf);
      return lists.map((list) => ({
        entries: list.map(({ item: row, score }) => ({ item: itemNumbers[row], score })),
        isExact: true,
      }));
    },
    async update({ reworded }): Promise<void> {
      for (const { item, content } of reworded) laterCodes.set(item, codesOf(content));
    },
    async release(): Promise<void> {
      await encoder.release();
      await scorer.release();
    },
  };
}
