// What a loaded model does for a request. Items are their permanent numbers.

import type { ScoredItem } from "../engine/best-items.js";
import type { EligibleItems, TrieCacheStats, TrieReport } from "../engine/live-tries.js";
import type { TraceLevel } from "../engine/trace.js";
import type { WordRows } from "./content/word-rows.js";
import type { FactTables } from "./facts/item-facts.js";
import type { EventDetail } from "./histories.js";
import type { ItemContent } from "./learning.js";

export type Strategy = "AUTO" | "BEAM" | "EXHAUSTIVE";

/** What the requests of one batch share. */
export interface RankOptions {
  count: number;
  strategy: Strategy;
  beamWidth?: number;
  /** Levels beyond these take the last weight, and spare weights are dropped. */
  levelWeights?: readonly number[];
  /** Asks for scores that can be compared between histories. One kind's usual scores only give an order. */
  isComparing?: boolean;
}

/** What a network is asked about. */
export interface Asking {
  /** Oldest first. */
  history: number[];
  /** Of the history's last events, for a kind that reads them. A recent item has none. */
  details?: (EventDetail | undefined)[];
  /** The items that the next order is known to hold, for a model that was trained on orders. */
  cart?: number[];
}

export interface RankQuery extends Asking {
  /** Distinct eligible items that this request must not get. */
  masked: number[];
}

export interface Entry extends ScoredItem {
  /** The generated search query that found it. */
  query?: string;
}

export interface Interest {
  query: string;
  /** Its log-probability. */
  score: number;
}

export interface Ranking {
  /** Best first. */
  entries: Entry[];
  /** The most likely first, of a kind that generates search queries. */
  interests?: Interest[];
  /** Missing if every item was scored. */
  beamWidth?: number;
  /** Whether it is proved that scoring every item would give these entries. */
  isExact: boolean;
}

export interface TraceRequest {
  options: RankOptions;
  query: RankQuery;
  /** Branches on a level. */
  most: number;
}

export interface RewordedItem {
  item: number;
  content: ItemContent;
}

export interface ItemChanges {
  /** New items, and those whose words were edited. */
  reworded: RewordedItem[];
  /**
   * Items that were deleted or became variants. They must count in no statistic, because a process
   * that starts later never hears their words, and has to rank as this one does.
   */
  removed: number[];
}

/** What every kind does. It takes one call at a time. */
export interface ServingModel {
  /** How many of a history's latest events it reads the details of. */
  readonly detailCount: number;
  /** For each query, its best `count` items, or all that it may get if they are fewer. */
  recommend(
    eligible: EligibleItems,
    options: RankOptions,
    queries: RankQuery[],
  ): Promise<Ranking[]>;
  update(changes: ItemChanges): Promise<unknown>;
  release(): Promise<void>;
}

/** A kind that generates an item's ID code by code, along a trie. */
export interface DecodingModel extends ServingModel {
  /** How many codes an ID has. */
  readonly levels: number;
  semanticIds(items: readonly number[]): Promise<number[][]>;
  reportTrie(eligible: EligibleItems): Promise<TrieReport>;
  trieCacheStats(): TrieCacheStats;
}

/** All the items that a beam search arrived at. */
export interface Proposal {
  items: Int32Array;
  /** What the network made of the history. Rescoring starts from it. */
  state?: Float32Array;
  beamWidth: number;
  /** Whether the search dropped nothing. */
  isExact: boolean;
}

export interface RescoreTask {
  /** What a search has made of the history, if one has. */
  state?: Float32Array;
  /** Needed with no `state`, and by an adviser. */
  asking?: Asking;
  items: Int32Array;
  signals: Float32Array; // [item, signal]
  count: number;
  /** The request's, for an adviser that writes queries. */
  beamWidth?: number;
}

/** What the main thread needs in order to give a ranker its candidates and their signals. */
export interface RankerInputs {
  tables: FactTables;
  /** The signals that the ranker reads, in its order. */
  signalNames: string[];
  /** The kinds of list that it was fitted for. */
  lists: string[];
  knowsOrders: boolean;
}

/** A model whose ranker has the last word. Its `recommend` gives the lists without that. */
export interface RankedModel extends ServingModel {
  rankerInputs(): Promise<RankerInputs>;
  /** The best items of its adviser, if it has one: a model of another kind, whose scores the ranker reads. */
  suggest?: ServingModel["recommend"];
  /** For each task its best `count` items, best first. */
  rescore(tasks: RescoreTask[]): Promise<Entry[][]>;
  /** Gives the words of the reworded items, a row for each. */
  update(changes: ItemChanges): Promise<WordRows>;
}

/** A decoder that was trained here. Its search only proposes. */
export interface TwoStageModel extends Omit<DecodingModel, "update">, RankedModel {
  propose(eligible: EligibleItems, options: RankOptions, queries: RankQuery[]): Promise<Proposal[]>;
  trace(
    catalog: EligibleItems,
    eligible: EligibleItems,
    request: TraceRequest,
  ): Promise<TraceLevel[]>;
  /** With no trie: for each history its best IDs, each as the items of `catalog` that it names. */
  generateFreely(catalog: EligibleItems, histories: Asking[]): Promise<number[][][]>;
}

export interface ServingOptions {
  trieCacheBytes: number;
}
