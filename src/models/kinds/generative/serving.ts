// Serves the generative model: searches, rescores, and gives new and edited items their codes.

import { once } from "es-toolkit/function";
import type { ScoredItem } from "../../../engine/best-items.js";
import { Bitmap, numbersIn } from "../../../engine/bitmap.js";
import { type EligibleItems, LiveTries } from "../../../engine/live-tries.js";
import { buildTrie, itemsNamed } from "../../../engine/trie.js";
import { indicesBelow } from "../../../tensor/matrix.js";
import { quantizedRow } from "../../../tensor/quantized.js";
import { intsOf } from "../../../tensor/session.js";
import { CodeSearch } from "../../code-search.js";
import { joinWordRows, type WordRows } from "../../content/word-rows.js";
import { factTablesOf } from "../../facts/item-facts.js";
import type { ModelFile } from "../../model-file.js";
import { firstSignals } from "../../ranker/second-stage.js";
import type { Asking, RankerInputs, ServingOptions, TwoStageModel } from "../../serving.js";
import { createItemEncoder } from "./item-encoder.js";
import { ItemTable } from "./item-table.js";
import type { GenerativeModel } from "./model.js";
import { ServingGraphs } from "./serving-graphs.js";

/** About what the latest orders of a busy customer hold. */
const mostLinesRead = 600;

export async function loadGenerative(
  file: ModelFile<GenerativeModel>,
  { trieCacheBytes }: ServingOptions,
): Promise<TwoStageModel> {
  const { model, itemNumbers } = file;
  const table = new ItemTable(file);
  const tries = new LiveTries(table, new Bitmap(itemNumbers), trieCacheBytes);
  const graphs = await ServingGraphs.compile(model, table, tries.whole());
  const encoder = await createItemEncoder(model);
  const search = new CodeSearch(table, tries, graphs);

  const tables = once(() => factTablesOf({ ...model, itemNumbers }, model.contentSpace.vocabulary));

  /** The same items, once the table has a row for each of them. */
  function withRoom(eligible: EligibleItems): EligibleItems {
    table.makeRoom(eligible.items.words.length * 32);
    return eligible;
  }

  return {
    detailCount: model.layout?.hasOrders
      ? mostLinesRead
      : model.layout
        ? model.settings.historyLength + 1
        : 0,
    levels: table.depth,
    recommend: (eligible, options, queries) => search.rank(withRoom(eligible), options, queries),
    propose: (eligible, options, queries) => search.propose(withRoom(eligible), options, queries),
    trace: (catalog, eligible, request) => search.trace(withRoom(catalog), eligible, request),
    semanticIds: async (items) => items.map((item) => [...tries.codesOf(item)]),
    reportTrie: async (eligible) => tries.report(withRoom(eligible)),
    trieCacheStats: () => tries.stats,

    async rankerInputs(): Promise<RankerInputs> {
      return {
        tables: tables(),
        signalNames: (model.signals ?? firstSignals).names,
        lists: (model.signals ?? firstSignals).lists,
        knowsOrders: model.layout?.hasOrders ?? false,
      };
    },

    async rescore(tasks): Promise<ScoredItem[][]> {
      const histories = tasks.flatMap(({ state, asking }) => (state ? [] : (asking as Asking)));
      const encoded = histories.length > 0 ? await graphs.encode(histories) : [];
      const states = tasks.map(({ state }) => state ?? (encoded.shift() as Float32Array));
      return graphs.rescore(tasks, states);
    },

    async update({ reworded }): Promise<WordRows> {
      if (reworded.length === 0) return joinWordRows([]);
      const { codes, vectors, words } = await encoder.encode(
        reworded.map(({ content }) => content),
        Int32Array.from(reworded, ({ item }) => table.trainedRow(item)),
      );
      reworded.forEach(({ item }, at) => {
        table.makeRoom(item + 1);
        const own = codes.subarray(at * table.depth, (at + 1) * table.depth);
        if (tries.codesOf(item).some((code, level) => code !== own[level])) tries.willRecode(item);
        table.set(item, own, quantizedRow(vectors, at));
      });
      return words;
    },

    async generateFreely(catalog, histories): Promise<number[][][]> {
      const trie = buildTrie(numbersIn(catalog.items), table);
      const found = await graphs.searchFreely(histories);
      const levels = indicesBelow(table.depth);
      const beams = found.shape[1] / levels.length;
      const codesOf = (row: number, beam: number): Int32Array =>
        levels.map((level) => intsOf(found)[(row * levels.length + level) * beams + beam]);
      return histories.map((_, row) =>
        Array.from({ length: beams }, (_, beam) => itemsNamed(trie, codesOf(row, beam))),
      );
    },

    async release(): Promise<void> {
      tries.clear();
      await graphs.release();
      await encoder.release();
    },
  };
}
