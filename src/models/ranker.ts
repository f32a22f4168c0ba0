// What every kind of model does for a request. Items are their permanent numbers.

import type { ScoredItem } from "../engine/best-items.js";
import type { EligibleItems, TrieCacheStats, TrieReport } from "../engine/live-tries.js";
import type { TraceLevel } from "../engine/trace.js";
import type { EventDetail } from "./histories.js";
import type { ItemContent } from "./learning.js";

export type Strategy = "AUTO" | "BEAM" | "EXHAUSTIVE";

/** What the requests of one batch share. */
export interface RankOptions {
  count: number;
  strategy: Strategy;
  rescore: boolean;
  beamWidth?: number;
  levelWeights?: readonly number[];
  /** For stored weights, which outlive models: further levels take the last, and spare ones are dropped. */
  fitsWeights?: boolean;
  /** Asks for scores that compare between histories, of a kind whose usual ones are only an order. */
  isComparing?: boolean;
}

export interface RankQuery {
  /** Oldest first. */
  history: number[];
  /** Of the history's last events, for a kind that reads them. A recent item has none. */
  details?: (EventDetail | undefined)[];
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

/** Takes one call at a time. */
export interface Ranker {
  /** How many of a history's latest events it reads the details of. */
  readonly detailCount?: number;
  /** For each query, its best `count` items, or all that it may get if they are fewer. */
  rank(eligible: EligibleItems, options: RankOptions, queries: RankQuery[]): Promise<Ranking[]>;
  /** Gives new and edited items their place in the model. */
  updateItems?(items: RewordedItem[]): Promise<void>;
  /**
   * Forgets items that were deleted or became variants, so that they count in no statistic. A
   * process that starts later never hears their words, and must rank as this one does.
   */
  removeItems?(items: number[]): Promise<void>;
  /** Like `reportTrie`, missing in a kind that generates no codes. */
  semanticIds?(items: readonly number[]): Promise<number[][]>;
  reportTrie?(eligible: EligibleItems): Promise<TrieReport | undefined>;
  trace?(
    catalog: EligibleItems,
    eligible: EligibleItems,
    request: TraceRequest,
  ): Promise<TraceLevel[] | undefined>;
  trieCacheStats?(): TrieCacheStats;
  /** With no trie: for each history its best IDs, each as the items of `catalog` that it names. */
  generateFreely?(catalog: EligibleItems, histories: number[][]): Promise<number[][][]>;
  release(): Promise<void>;
}

export interface RankerOptions {
  trieCacheBytes: number;
}
