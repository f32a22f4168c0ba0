// What the sources and the ranker work from, and what a source is.

import type { EligibleItems } from "../engine/live-tries.js";
import type { Entry, RankQuery } from "../models/serving.js";
import type { Look } from "../shop/follower.js";
import type { ModelClient, Ranker } from "../shop/model-client.js";
import type { Shop } from "../shop/shop.js";
import type { ListOptions } from "./request.js";

/** The same for all the pools of one request. */
export interface Search extends Pick<RankQuery, "history" | "details"> {
  shop: Shop;
  /** Where the event log ended when the request began. */
  look: Look;
  sources: Source[];
  options: ListOptions;
  /** Missing if the shop has no model, or the request no history for one to read. */
  model?: ModelClient;
  /** Missing too if the model has no ranker, or the request turns it off. */
  ranker?: Ranker;
  isAbandoned?(): boolean;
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
  items: Iterable<number>;
  /** The same with the source's own scores. A page shows those, or 0, where no ranker gives others. */
  entries?: Entry[];
  decoding?: Decoding;
}

export interface Source {
  /** As in "it came from ...". */
  name: string;
  /** What an edge says of its items. A `POPULAR` source only fills up, and no ranker lifts its items. */
  shownAs: "MODEL" | "POPULAR";
  /** Gives nothing where it does not apply. Items that are not open are dropped. */
  find(search: Search, pool: OpenPool): Finding | undefined | Promise<Finding | undefined>;
}
