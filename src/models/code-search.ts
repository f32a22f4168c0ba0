// Ranks eligible items with any model that generates codes: along their trie, or all if they are few.

import { chunk } from "es-toolkit/array";
import { BestItems, type ScoredItem } from "../engine/best-items.js";
import { type Bitmap, fixedSize, numbersIn } from "../engine/bitmap.js";
import { deadEdgesIn } from "../engine/dead-edges.js";
import type { Found } from "../engine/decoder.js";
import type { EligibleItems, LiveTries, TrieView } from "../engine/live-tries.js";
import type { BeamSearch } from "../engine/search-feeds.js";
import type { CodeTable } from "../engine/sort.js";
import { type TraceLevel, traceSearch } from "../engine/trace.js";
import { buildTrie } from "../engine/trie.js";
import { completeSearch } from "../engine/view-search.js";
import type { Asking, Proposal, Ranking, RankOptions, RankQuery, TraceRequest } from "./serving.js";

/** A request's options, with the defaults filled in. */
export type SearchSettings = Required<Pick<RankOptions, "count" | "beamWidth" | "levelWeights">> &
  Pick<BeamSearch, "wantsItemsOnly">;
export type Take = (item: number, score: number) => void;
/** Both have an element for each history. */
export type Searched<State> = { found: Found[]; states: State[] };

/** A model's own part of the work. `State` is what it makes of one history. */
export interface CodeScorer<State> {
  /** A run takes as many requests as have this many beams together, and at least one. */
  beamsPerRun: number;
  /** Up to this size AUTO scores every item, which is exact, and cheap for so few. */
  mostScoredAll(settings: SearchSettings): number;
  encode(histories: Asking[]): Promise<State[]>;
  search(histories: Asking[], search: BeamSearch): Promise<Searched<State>>;
  score(
    state: State,
    items: Int32Array,
    levelWeights: readonly number[],
    take: Take,
  ): Promise<void>;
  release(): Promise<void>;
}

// A run's memory grows with its beams times a request's masked items.
const mostMasked = 4096;
// Up to this size, sorting a set again costs less than scoring the prefixes of its added items.
export const mostSortedAtOnce = 4096;
// The least items for each beam with which it pays to try a search, and to try a wider one.
const [itemsToPrune, itemsToWiden] = [32, 8];

/** Where one request's search ended. */
interface Beam<State> {
  items: number[];
  scores: ArrayLike<number>;
  /** The best score of any prefix that the search dropped. */
  bound: number;
  /** Missing if there was nothing to search. */
  state?: State;
}

export class CodeSearch<State> {
  private readonly sortedViews = new WeakMap<TrieView, TrieView>();

  constructor(
    private readonly table: CodeTable,
    private readonly tries: LiveTries,
    private readonly scorer: CodeScorer<State>,
  ) {}

  /** Every eligible item must have codes in the table. */
  async rank(
    eligible: EligibleItems,
    options: RankOptions,
    queries: RankQuery[],
  ): Promise<Ranking[]> {
    const size = fixedSize(eligible.items);
    const settings = this.settingsFor(options, size);
    const isSmall = size <= this.scorer.mostScoredAll(settings);
    if (options.strategy === "EXHAUSTIVE" || (options.strategy === "AUTO" && isSmall)) {
      return this.scoreWhatCouldWin(eligible, settings, queries);
    }
    return (await this.searchInBatches(eligible, settings, queries)).map((beam) => {
      const { entries, floor } = bestOf(beam, settings.count);
      return { entries, beamWidth: settings.beamWidth, isExact: floor >= beam.bound };
    });
  }

  /** For a ranker, which can lift any item. So only a search that dropped nothing is exact. */
  async propose(
    eligible: EligibleItems,
    options: RankOptions,
    queries: RankQuery[],
  ): Promise<(Omit<Proposal, "state"> & { state?: State })[]> {
    const settings = this.settingsFor(options, fixedSize(eligible.items));
    const beams = await this.searchInBatches(
      eligible,
      { ...settings, wantsItemsOnly: true },
      queries,
    );
    return beams.map(({ items, bound, state }) => ({
      items: Int32Array.from(items),
      state,
      beamWidth: settings.beamWidth,
      isExact: bound === -Infinity,
    }));
  }

  async trace(
    catalog: EligibleItems,
    eligible: EligibleItems,
    { options, query, most }: TraceRequest,
  ): Promise<TraceLevel[]> {
    const settings = this.settingsFor(options, fixedSize(eligible.items));
    const [state] = await this.scorer.encode([query]);
    const masked = new Set(query.masked);
    return traceSearch(this.table, {
      items: numbersIn(catalog.items),
      isEligible: (item) => eligible.items.has(item) && !masked.has(item),
      beamWidth: settings.beamWidth,
      most,
      scorePrefixes: (items, level) => this.scorePrefixes(state, items, level, settings),
    });
  }

  /**
   * Gives what scoreAll would. A prefix that scores under the last entry leads to nothing better,
   * so a search that dropped only such prefixes has missed nothing. It widens until that is so.
   */
  private async scoreWhatCouldWin(
    eligible: EligibleItems,
    settings: SearchSettings,
    queries: RankQuery[],
  ): Promise<Ranking[]> {
    const ranked = new Map<RankQuery, Ranking>();
    const unranked = (): RankQuery[] => queries.filter((query) => !ranked.has(query));
    const size = fixedSize(eligible.items);
    if (size < settings.beamWidth * itemsToPrune)
      return this.scoreAll(eligible.items, settings, queries);
    const widest = Math.min(
      Math.max(this.scorer.beamsPerRun, settings.beamWidth),
      size / itemsToWiden,
    );
    for (let { beamWidth } = settings; beamWidth <= widest; beamWidth *= 4) {
      const open = unranked();
      const searched = await this.searchInBatches(eligible, { ...settings, beamWidth }, open);
      searched.forEach((beam, at) => {
        const { entries, floor } = bestOf(beam, settings.count);
        // An item that was left out must not even tie with the last entry.
        if (floor > beam.bound || beam.bound === -Infinity)
          ranked.set(open[at], { entries, isExact: true });
      });
      if (ranked.size === queries.length) break;
    }
    const rest = unranked();
    const scored = rest.length > 0 ? await this.scoreAll(eligible.items, settings, rest) : [];
    return queries.map((query) => ranked.get(query) ?? scored[rest.indexOf(query)]);
  }

  private async searchInBatches(
    eligible: EligibleItems,
    settings: SearchSettings,
    queries: RankQuery[],
  ): Promise<Beam<State>[]> {
    const view = this.viewFor(eligible);
    const searched = new Map<RankQuery, Beam<State>>();
    const together = queries.filter(({ masked }) => masked.length <= mostMasked);
    const batchSize = Math.ceil(this.scorer.beamsPerRun / settings.beamWidth);
    for (const batch of chunk(together, batchSize)) {
      const beams = await this.search(view, settings, batch);
      for (const [at, beam] of beams.entries()) searched.set(batch[at], beam);
    }
    const results: Beam<State>[] = [];
    for (const query of queries) {
      const beam = searched.get(query) ?? (await this.searchAlone(eligible.items, settings, query));
      results.push(beam);
    }
    return results;
  }

  private settingsFor(options: RankOptions, setSize: number): SearchSettings {
    const { count, beamWidth, levelWeights } = options;
    const { depth } = this.table;
    return {
      count,
      // Every beam ends in an item that the request may get, so this many always fill the page.
      beamWidth: Math.max(count, beamWidth ?? Math.max(defaultBeamWidth(setSize), 2 * count)),
      levelWeights: Array.from(
        { length: depth },
        (_, level) => levelWeights?.[level] ?? levelWeights?.at(-1) ?? 1,
      ),
    };
  }

  private async scoreAll(
    items: Bitmap,
    settings: SearchSettings,
    queries: RankQuery[],
  ): Promise<Ranking[]> {
    const states = await this.scorer.encode(queries);
    const results: Ranking[] = [];
    for (const [row, { masked }] of queries.entries()) {
      const best = new BestItems(settings.count);
      const take: Take = (item, score) => best.offer(item, score);
      await this.scorer.score(states[row], without(items, masked), settings.levelWeights, take);
      results.push({ entries: best.best(), isExact: true });
    }
    return results;
  }

  private async search(
    view: TrieView,
    given: SearchSettings,
    queries: RankQuery[],
  ): Promise<Beam<State>[]> {
    const { table, scorer } = this;
    const { trie } = view;
    // Added items compete with the trie's on every level.
    const settings = view.added.length > 0 ? { ...given, wantsItemsOnly: false } : given;
    if (trie.items.length === 0)
      return queries.map(() => ({ items: [], scores: [], bound: -Infinity }));
    const added = new Set(view.added);
    const deadEdges = queries.map(({ masked }) => {
      const own = masked.filter((item) => !added.has(item)).map((item) => this.tries.codesOf(item));
      return deadEdgesIn(view, own);
    });
    const { found, states } = await scorer.search(queries, { ...settings, trie, deadEdges });

    const results: Beam<State>[] = [];
    for (const [row, state] of states.entries()) {
      const masked = new Set(queries[row].masked);
      const beam = await completeSearch(
        {
          view,
          table,
          beamWidth: settings.beamWidth,
          masked,
          deadEdges: deadEdges[row],
          scorePrefixes: (some, level) => this.scorePrefixes(state, some, level, settings),
          searchNarrower: async (firstWidths) => {
            const narrower = { ...settings, trie, firstWidths, deadEdges: [deadEdges[row]] };
            return (await scorer.search([queries[row]], narrower)).found[0];
          },
        },
        found[row],
      );
      results.push({ ...beam, state });
    }
    return results;
  }

  /** On a trie of just the items that this request may get. */
  private async searchAlone(
    items: Bitmap,
    settings: SearchSettings,
    query: RankQuery,
  ): Promise<Beam<State>> {
    const view = this.viewOf(without(items, query.masked));
    return (await this.search(view, settings, [{ ...query, masked: [] }]))[0];
  }

  private viewFor(eligible: EligibleItems): TrieView {
    const view = this.tries.view(eligible);
    if (view.added.length === 0 || view.trie.items.length > mostSortedAtOnce) return view;
    const sorted = this.sortedViews.get(view) ?? this.viewOf(numbersIn(eligible.items));
    this.sortedViews.set(view, sorted);
    return sorted;
  }

  private viewOf(items: Int32Array): TrieView {
    return { trie: buildTrie(items, this.table), added: [], masked: new Map() };
  }

  /** By item, the score of its codes up to this level. */
  private async scorePrefixes(
    state: State,
    items: Int32Array,
    level: number,
    settings: SearchSettings,
  ): Promise<Map<number, number>> {
    const scores = new Map<number, number>();
    const levelWeights = settings.levelWeights.map((weight, at) => (at <= level ? weight : 0));
    await this.scorer.score(state, items, levelWeights, (item, score) => scores.set(item, score));
    return scores;
  }
}

/** `floor` is the score of the last entry. */
function bestOf(
  { items, scores }: Beam<unknown>,
  count: number,
): { entries: ScoredItem[]; floor: number } {
  const best = new BestItems(count);
  for (const [at, item] of items.entries()) best.offer(item, scores[at]);
  const entries = best.best();
  return { entries, floor: entries.at(-1)?.score ?? -Infinity };
}

/** In a small set a likely prefix may lead to just one unlikely item, so more of them are kept. */
function defaultBeamWidth(setSize: number): number {
  return setSize <= 512 ? 96 : 64;
}

function without(items: Bitmap, masked: number[]): Int32Array {
  const rest = items.clone();
  for (const item of masked) rest.remove(item);
  return numbersIn(rest);
}
