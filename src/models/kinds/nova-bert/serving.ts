// Ranks with NOVA-BERT: every eligible item that had events at training, by its vector.

import { numbersIn } from "../../../engine/bitmap.js";
import type { EligibleItems } from "../../../engine/live-tries.js";
import { compile, type Session } from "../../../tensor/session.js";
import type { ItemContent } from "../../learning.js";
import type { ModelFile } from "../../model-file.js";
import { rowsByItem } from "../../model-file.js";
import type { ItemChanges, Ranking, RankOptions, RankQuery, ServingModel } from "../../serving.js";
import { RowScorer } from "../../top-rows.js";
import { itemCoder, slotCount } from "./features.js";
import type { NovaModel } from "./model.js";
import { type PastEvent, queriesOf, queryGraph } from "./queries.js";

export class NovaServing implements ServingModel {
  readonly detailCount: number;
  private readonly rows: Int32Array; // [item]
  private readonly codesOf: (content: ItemContent) => number[];
  /** A new item cannot be scored, but its attributes count in a history. */
  private readonly laterCodes = new Map<number, number[]>();

  private constructor(
    private readonly file: ModelFile<NovaModel>,
    private readonly encoder: Session,
    private readonly scorer: RowScorer,
  ) {
    const { settings, features } = file.model;
    const readsDetails =
      settings.side !== "none" && features.types.length + features.ratings.length > 0;
    this.detailCount = readsDetails ? settings.historyLength : 0;
    this.rows = rowsByItem(file.itemNumbers);
    this.codesOf = itemCoder(file.model.features);
  }

  static async load(file: ModelFile<NovaModel>): Promise<ServingModel> {
    return new NovaServing(
      file,
      await compile(queryGraph(file.model)),
      await RowScorer.compile(file.model.targets),
    );
  }

  async recommend(
    eligible: EligibleItems,
    { count }: RankOptions,
    queries: RankQuery[],
  ): Promise<Ranking[]> {
    const { model, itemNumbers } = this.file;
    const rowOf = (item: number): number => this.rows[item] ?? -1;
    const candidates = numbersIn(eligible.items)
      .map(rowOf)
      .filter((row) => row >= 0 && model.vectors.scales[row] > 0);
    const states = await queriesOf(this.encoder, model, queries.length, (at) =>
      this.eventsOf(queries[at]),
    );
    const lists = await this.scorer.best(states, candidates, count, (at) =>
      queries[at].masked.map(rowOf),
    );
    return lists.map((list) => ({
      entries: list.map(({ item: row, score }) => ({ item: itemNumbers[row], score })),
      isExact: true,
    }));
  }

  async update({ reworded }: ItemChanges): Promise<void> {
    for (const { item, content } of reworded) this.laterCodes.set(item, this.codesOf(content));
  }

  async release(): Promise<void> {
    await this.encoder.release();
    await this.scorer.release();
  }

  private eventsOf({ history, details = [] }: RankQuery): PastEvent[] {
    const { settings, features, attributeCodes } = this.file.model;
    const slots = slotCount(features);
    return history.slice(-settings.historyLength).map((item, at, { length }) => {
      const row = this.rows[item] ?? -1;
      const trained = row < 0 ? [] : attributeCodes.subarray(row * slots, (row + 1) * slots);
      return {
        row,
        attributeCodes: this.laterCodes.get(item) ?? trained,
        detail: details.at(at - length),
      };
    });
  }
}
