// Ranks eligible items with any model that generates codes: along their trie, or all if they are few.

import { BestItems } from "../engine/best-items.js";
import { Bitmap, fixedSize, numbersIn } from "../engine/bitmap.js";
import type { Found } from "../engine/decoder.js";
import type { EligibleItems, LiveTries, TrieView } from "../engine/live-tries.js";
import type { BeamSearch } from "../engine/search-feeds.js";
import type { CodeTable } from "../engine/sort.js";
import { type TraceLevel, traceSearch } from "../engine/trace.js";
import { buildTrie } from "../engine/trie.js";
import { deadEdgesIn } from "../engine/view-edges.js";
import { completeSearch } from "../engine/view-search.js";
import { InputError } from "../errors.js";
import type { Ranking, RankOptions, RankQuery, TraceRequest } from "./ranker.js";

export type Plan = Required<Omit<RankOptions, "strategy" | "fitsWeights" | "isComparing">>;
export type Take = (item: number, score: number) => void;

/** A model's own part of the work. `State` is what it makes of one history. */
export interface CodeScorer<State> {
  /** A run takes as many requests as have this many beams together, and at least one. */
  beamsPerRun: number;
  /** Up to this size AUTO scores every item, which is exact, and cheap for so few. */
  mostScoredAll(plan: Plan): number;
  encode(histories: number[][]): Promise<State[]>;
  search(histories: number[][], search: BeamSearch): Promise<{ found: Found[]; states: State[] }>;
  /** More candidates for rescoring than the search found. */
  suggest?(state: State, isAllowed: (item: number) => boolean): number[];
  score(state: State, items: Int32Array, plan: Plan, take: Take): Promise<void>;
}

// A run's memory grows with its beams times a request's masked items.
const mostMasked = 4096;
// Up to this size, sorting a set again costs less than scoring the prefixes of its added items.
export const mostSortedAtOnce = 4096;
// The least items for each beam with which it pays to try a search, and to try a wider one.
const [itemsToPrune, itemsToWiden] = [32, 8];

interface Searched extends Ranking {
  /** Exact, and no item that was left out could even tie with the last entry. */
  isUntied?: boolean;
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
    const plan = this.plan(options, size);
    const isSmall = size <= this.scorer.mostScoredAll(plan);
    if (options.strategy === "EXHAUSTIVE" || (options.strategy === "AUTO" && isSmall)) {
      return plan.rescore
        ? this.scoreAll(eligible.items, plan, queries)
        : this.scoreWhatCouldWin(eligible, plan, queries);
    }
    const searched = await this.searchInBatches(eligible, plan, queries);
    return searched.map(({ isUntied, ...ranking }) => ranking);
  }

  async trace(
    catalog: EligibleItems,
    eligible: EligibleItems,
    { options, query, most }: TraceRequest,
  ): Promise<TraceLevel[]> {
    const plan = this.plan(options, fixedSize(eligible.items));
    const [state] = await this.scorer.encode([query.history]);
    const masked = new Set(query.masked);
    return traceSearch(this.table, {
      items: numbersIn(catalog.items),
      isEligible: (item) => eligible.items.has(item) && !masked.has(item),
      beamWidth: plan.beamWidth,
      most,
      scorePrefixes: (items, level) => this.scorePrefixes(state, items, level, plan),
    });
  }

  /**
   * Gives what scoreAll would. A prefix that scores under the last entry leads to nothing better,
   * so a search that dropped only such prefixes has missed nothing. It widens until that is so.
   */
  private async scoreWhatCouldWin(
    eligible: EligibleItems,
    plan: Plan,
    queries: RankQuery[],
  ): Promise<Ranking[]> {
    const ranked = new Map<RankQuery, Ranking>();
    const unranked = (): RankQuery[] => queries.filter((query) => !ranked.has(query));
    const size = fixedSize(eligible.items);
    if (size < plan.beamWidth * itemsToPrune) return this.scoreAll(eligible.items, plan, queries);
    const widest = Math.min(Math.max(this.scorer.beamsPerRun, plan.beamWidth), size / itemsToWiden);
    for (let { beamWidth } = plan; beamWidth <= widest; beamWidth *= 4) {
      const open = unranked();
      const searched = await this.searchInBatches(eligible, { ...plan, beamWidth }, open);
      searched.forEach(({ entries, isUntied }, at) => {
        if (isUntied) ranked.set(open[at], { entries, isExact: true });
      });
      if (ranked.size === queries.length) break;
    }
    const rest = unranked();
    const scored = rest.length > 0 ? await this.scoreAll(eligible.items, plan, rest) : [];
    return queries.map((query) => ranked.get(query) ?? scored[rest.indexOf(query)]);
  }

  private async searchInBatches(
    eligible: EligibleItems,
    plan: Plan,
    queries: RankQuery[],
  ): Promise<Searched[]> {
    const view = this.viewFor(eligible);
    const searched = new Map<RankQuery, Searched>();
    const together = queries.filter(({ masked }) => masked.length <= mostMasked);
    const batchSize = Math.ceil(this.scorer.beamsPerRun / plan.beamWidth);
    for (let from = 0; from < together.length; from += batchSize) {
      const batch = together.slice(from, from + batchSize);
      (await this.search(eligible.items, view, plan, batch)).forEach(
        (best, at) => void searched.set(batch[at], best),
      );
    }
    const results: Searched[] = [];
    for (const query of queries) {
      results.push(searched.get(query) ?? (await this.searchAlone(eligible.items, plan, query)));
    }
    return results;
  }

  private plan(options: RankOptions, setSize: number): Plan {
    const { count, rescore, beamWidth, levelWeights, fitsWeights } = options;
    const { depth } = this.table;
    if (levelWeights && levelWeights.length !== depth && !fitsWeights) {
      throw new InputError(
        `levelWeights has ${levelWeights.length} weights, but the model's IDs have ${depth} levels. Give one weight for each.`,
      );
    }
    return {
      count,
      rescore,
      // Every beam ends in an item that the request may get, so this many always fill the page.
      beamWidth: Math.max(count, beamWidth ?? Math.max(defaultBeamWidth(setSize), 2 * count)),
      levelWeights: Array.from(
        { length: depth },
        (_, level) => levelWeights?.[level] ?? levelWeights?.at(-1) ?? 1,
      ),
    };
  }

  private async scoreAll(items: Bitmap, plan: Plan, queries: RankQuery[]): Promise<Ranking[]> {
    const states = await this.scorer.encode(queries.map(({ history }) => history));
    const results: Ranking[] = [];
    for (const [row, { masked }] of queries.entries()) {
      const best = new BestItems(plan.count);
      await this.score(states[row], without(items, masked), plan, best);
      results.push({ entries: best.best(), isExact: true });
    }
    return results;
  }

  private async search(
    eligible: Bitmap,
    view: TrieView,
    plan: Plan,
    queries: RankQuery[],
  ): Promise<Searched[]> {
    const { table, scorer } = this;
    const { trie } = view;
    if (trie.items.length === 0) return queries.map(() => ({ entries: [], isExact: true }));
    const added = new Set(view.added);
    const deadEdges = queries.map(({ masked }) => {
      const own = masked.filter((item) => !added.has(item)).map((item) => this.tries.codesOf(item));
      return deadEdgesIn(view, own);
    });
    const histories = queries.map(({ history }) => history);
    const { found, states } = await scorer.search(histories, { ...plan, trie, deadEdges });

    const results: Searched[] = [];
    for (const [row, state] of states.entries()) {
      const masked = new Set(queries[row].masked);
      const { items, scores, bound } = await completeSearch(
        {
          view,
          table,
          beamWidth: plan.beamWidth,
          masked,
          deadEdges: deadEdges[row],
          scorePrefixes: (some, level) => this.scorePrefixes(state, some, level, plan),
          searchNarrower: async (firstWidths) => {
            const narrower = { ...plan, trie, firstWidths, deadEdges: [deadEdges[row]] };
            return (await scorer.search([histories[row]], narrower)).found[0];
          },
        },
        found[row],
      );
      const best = new BestItems(plan.count);
      if (plan.rescore) {
        for (const item of items) masked.add(item);
        const isAllowed = (item: number): boolean => eligible.has(item) && !masked.has(item);
        const more = scorer.suggest?.(state, isAllowed) ?? [];
        await this.score(state, Int32Array.from(items.concat(more)), plan, best);
      } else {
        for (const [at, item] of items.entries()) best.offer(item, scores[at]);
      }
      const entries = best.best();
      // Rescoring can lift any item, so then only a search that dropped nothing proves anything.
      const floor = plan.rescore ? -Infinity : (entries.at(-1)?.score ?? -Infinity);
      const isUntied = floor > bound || bound === -Infinity;
      results.push({ entries, beamWidth: plan.beamWidth, isExact: floor >= bound, isUntied });
    }
    return results;
  }

  /** On a trie of just the items that this request may get. */
  private async searchAlone(items: Bitmap, plan: Plan, query: RankQuery): Promise<Searched> {
    const allowed = without(items, query.masked);
    const view = this.viewOf(allowed);
    return (await this.search(new Bitmap(allowed), view, plan, [{ ...query, masked: [] }]))[0];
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
    plan: Plan,
  ): Promise<Map<number, number>> {
    const scores = new Map<number, number>();
    const levelWeights = plan.levelWeights.map((weight, at) => (at <= level ? weight : 0));
    await this.scorer.score(
      state,
      items,
      { ...plan, rescore: false, levelWeights },
      (item, score) => scores.set(item, score),
    );
    return scores;
  }

  private score(state: State, items: Int32Array, plan: Plan, best: BestItems): Promise<void> {
    return this.scorer.score(state, items, plan, (item, score) => best.offer(item, score));
  }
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
