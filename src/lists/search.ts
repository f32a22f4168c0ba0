// What the sources and the ranker work from, and what a source is.

import type { Bitmap } from "../engine/bitmap.js";
import type { EligibleItems } from "../engine/live-tries.js";
import type { HistoryProfile, Subject } from "../models/facts/history-profile.js";
import type { Asking, Entry } from "../models/serving.js";
import type { Affinities } from "../shop/counts/affinity.js";
import type { Counts } from "../shop/counts/counts.js";
import type { Shopper } from "../shop/counts/shopper.js";
import type { ModelClient } from "../shop/model-client.js";
import type { Shop } from "../shop/shop.js";
import type { Blend } from "./rank/blends.js";
import type { Evidence } from "./rank/signal.js";
import type { SignalReader } from "./rank/signals.js";
import type { Feed, ListOptions } from "./request.js";

/** The same for all the pools of one request. */
export interface Search {
  /** Missing in a training, which asks the sources too. */
  shop?: Shop;
  request: Feed;
  sources: Source[];
  options: ListOptions;
  /** Whether every item of a pool is a candidate, however many they are. */
  ranksAll?: boolean;
  /** For a list in the order of an attribute: the items and variants that pass the filter. */
  offers?: Bitmap;
  shopper: Shopper;
  counts: Counts;
  affinities: Affinities;
  /** What the model's training counted, and the items by which that is read. */
  trained?: { profile: HistoryProfile; subject: Subject };
  /** Missing unless a network works on this list. It reads `asking`. */
  model?: ModelClient;
  asking: Asking;
  /**
   * At most one of these orders the candidates: the model's ranker, which reads these signals, or a
   * fixed formula. With neither, they stay in the order of their sources.
   */
  signals?: SignalReader;
  blend?: Blend;
  isAbandoned?(): boolean;
}

/** Requests share its large parts, so use it up before any await. */
export function evidenceOf({ shopper, counts, affinities, trained }: Search): Evidence {
  return {
    shopper,
    counts,
    affinities: affinities.turnTo(shopper),
    profile: trained?.profile.turnTo(trained.subject),
  };
}

export function isRanked({ signals, blend }: Search): boolean {
  return signals !== undefined || blend !== undefined;
}

/** Items among which the best `count` are wanted. */
export interface Pool {
  eligible: EligibleItems;
  /** Those of the eligible items that this request must not get. */
  masked: ReadonlySet<number>;
  count: number;
}

/** A pool as a source sees it: what earlier sources found is masked too. */
export interface OpenPool extends Pool {
  isOpen(item: number): boolean;
  /** How many candidates are still needed to fill the page. */
  lacking: number;
}

/** How a model arrived at its items. */
export interface Decoding {
  /** Missing if every item was scored. */
  beamWidth?: number;
  isExact: boolean;
  batchSize: number;
  /** What the network made of the history, which its ranker starts from. */
  state?: Float32Array;
}

export interface Finding {
  /** Best first. */
  items: ArrayLike<number>;
  /** The same with the source's own scores. A page shows those, or 0, where no ranker gives others. */
  entries?: Entry[];
  decoding?: Decoding;
}

export interface Source {
  /** As in "it came from ...". */
  name: string;
  /** What an edge says of its items, unless a model's ranker has placed them. */
  shownAs: "MODEL" | "COUNTS" | "POPULAR" | "ORDERED";
  /** Gives nothing where it does not apply. Items that are not open are dropped. */
  find(search: Search, pool: OpenPool): Finding | undefined | Promise<Finding | undefined>;
}
