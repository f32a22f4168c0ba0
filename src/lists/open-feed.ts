// A feed at one version of the catalog, from which a page takes its items.

import type { BoundFilter, Constraints } from "../constraints/constraints.js";
import type { EligibleItems } from "../engine/live-tries.js";
import type { Entry } from "../models/ranker.js";

export interface PageEntry extends Entry {
  source: "MODEL" | "POPULAR" | "PINNED";
  /** The set of the quota that put it here. */
  quota?: string;
}

export interface OpenFeed {
  /** It is at the feed's version until the first await. */
  constraints: Constraints;
  filter: BoundFilter;
  eligible: EligibleItems;
  /** The eligible items that the page must not hold. */
  masked: ReadonlySet<number>;
  /** The items of the earlier pages, in order. */
  shown: readonly number[];
  /** How many the page must hold. That many are left. */
  size: number;
  /** The best `count` of `within`, less `masked`, which are all in it. Fewer only if no more are left. */
  best(within: EligibleItems, masked: ReadonlySet<number>, count: number): Promise<PageEntry[]>;
}

/** Fills a page otherwise than with the best items in their order. */
export type Arrange = (feed: OpenFeed) => Promise<PageEntry[]>;
