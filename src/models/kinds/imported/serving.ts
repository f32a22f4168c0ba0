// Ranks with an imported model. It knows only the items of its codes file, and returns no other.

import { Bitmap } from "../../../engine/bitmap.js";
import {
  type EligibleItems,
  LiveTries,
  type TrieCacheStats,
  type TrieReport,
} from "../../../engine/live-tries.js";
import { CodeSearch } from "../../code-search.js";
import type { ModelFile } from "../../model-file.js";
import type {
  DecodingModel,
  Ranking,
  RankOptions,
  RankQuery,
  ServingOptions,
} from "../../serving.js";
import type { ImportedModel } from "./model.js";
import { ImportedScorer } from "./scorer.js";

export class ImportedServing implements DecodingModel {
  readonly detailCount = 0;
  private readonly knownParts = new WeakMap<Bitmap, Bitmap>();

  private constructor(
    readonly levels: number,
    private readonly known: Bitmap,
    private readonly tries: LiveTries,
    private readonly scorer: ImportedScorer,
    private readonly search: Pick<CodeSearch<unknown>, "rank">,
  ) {}

  static async load(
    file: ModelFile<ImportedModel>,
    options: ServingOptions,
  ): Promise<DecodingModel> {
    const { model, itemNumbers } = file;
    const { depth, codebookSize } = model;
    const itemCount = itemNumbers.reduce((most, item) => Math.max(most, item + 1), 0);
    const table = { depth, codebookSize, codes: new Uint16Array(itemCount * depth) };
    itemNumbers.forEach((item, row) => {
      table.codes.set(model.codes.subarray(row * depth, (row + 1) * depth), item * depth);
    });
    const known = new Bitmap(itemNumbers);
    const tries = new LiveTries(table, known, options.trieCacheBytes);
    const scorer = await ImportedScorer.compile(model, table);
    return new ImportedServing(depth, known, tries, scorer, new CodeSearch(table, tries, scorer));
  }

  /** A history with no known item gets an empty list. */
  async recommend(
    eligible: EligibleItems,
    options: RankOptions,
    queries: RankQuery[],
  ): Promise<Ranking[]> {
    const isKnown = (item: number): boolean => this.known.has(item);
    const own = queries.map((query) => ({
      history: query.history.filter(isKnown),
      masked: query.masked.filter(isKnown),
    }));
    const asked = own.filter(({ history }) => history.length > 0);
    const rankings = await this.search.rank(this.knownOf(eligible), options, asked);
    return own.map((query) => rankings[asked.indexOf(query)] ?? { entries: [], isExact: true });
  }

  /** Its codes come from a file and not from an item's words, so an edit changes nothing. */
  async update(): Promise<void> {}

  async semanticIds(items: readonly number[]): Promise<number[][]> {
    return items.map((item) => (this.known.has(item) ? [...this.tries.codesOf(item)] : []));
  }

  async reportTrie(eligible: EligibleItems): Promise<TrieReport> {
    return this.tries.report(this.knownOf(eligible));
  }

  trieCacheStats(): TrieCacheStats {
    return this.tries.stats;
  }

  async release(): Promise<void> {
    this.tries.clear();
    await this.scorer.release();
  }

  private knownOf(eligible: EligibleItems): EligibleItems {
    const items =
      this.knownParts.get(eligible.items) ?? eligible.items.new_intersection(this.known);
    this.knownParts.set(eligible.items, items);
    return { ...eligible, items };
  }
}
