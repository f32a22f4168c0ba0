// The candidates for a page from one eligible set. When caps have used them up it decodes again,
// inside what the caps still admit, so it runs dry only when nothing in the set fits.

import { Bitmap, numbersIn } from "../../engine/bitmap.js";
import type { EligibleItems } from "../../engine/live-tries.js";
import type { OpenFeed, PageEntry } from "../open-feed.js";
import type { Caps } from "./caps.js";

export interface Draft {
  feed: OpenFeed;
  /** On the page, or kept for a pin. */
  held: Set<number>;
  caps: Caps;
  boosts: { items: Bitmap; factor: number }[];
}

/** Past this many capped items, a trie without them costs less than masking them. */
const mostMasked = 512;
/** Up to three times a page of 10, the beam is no wider than for the page itself. */
const [cappedDepth, mostExtra] = [3, 300];

export class Supply {
  private candidates: PageEntry[] = [];
  /** Whether the candidates are all that was left when they were found. */
  private isComplete = false;
  private lifts = 0;

  constructor(
    private readonly draft: Draft,
    private readonly within: EligibleItems,
    private readonly size = draft.feed.size,
  ) {}

  async next(): Promise<PageEntry | undefined> {
    const { held, caps } = this.draft;
    // The best items may be among those that an earlier search left out for a cap.
    if (caps.lifts !== this.lifts) await this.refill();
    for (;;) {
      const entry = this.candidates.find(({ item }) => !held.has(item) && caps.admit(item));
      if (entry || this.isComplete) return entry;
      await this.refill(true);
    }
  }

  async refill(leavesOutCapped = false): Promise<void> {
    const { feed, held, caps, boosts } = this.draft;
    if (this.size === 0) return;
    let { within } = this;
    const masked = [...feed.masked, ...held];
    if (leavesOutCapped && caps.areActive) {
      const capped = numbersIn(within.items).filter((item) => !caps.admit(item));
      if (capped.length <= mostMasked) masked.push(...capped);
      else {
        const key = `${within.key} without ${JSON.stringify(caps.full)}`;
        within = { ...within, key, items: within.items.new_difference(new Bitmap(capped)) };
      }
    }
    const reach = boosts.reduce(
      (product, { factor }) => product * Math.max(factor, 1 / factor),
      caps.areActive ? cappedDepth : 1,
    );
    const count = Math.min(Math.ceil(this.size * reach), this.size + mostExtra);
    const found = await feed.best(
      within,
      new Set(masked.filter((item) => within.items.has(item))),
      count,
    );
    [this.isComplete, this.lifts] = [found.length < count, caps.lifts];

    // A boost divides a rank, which means the same for every kind of model. A score would not.
    const rankOf = ({ item }: PageEntry, at: number): number =>
      boosts.reduce((rank, { items, factor }) => (items.has(item) ? rank / factor : rank), at + 1);
    this.candidates = found
      .map((entry, at) => ({ entry, rank: rankOf(entry, at) }))
      .sort((a, b) => a.rank - b.rank)
      .map(({ entry }) => entry);
  }
}
