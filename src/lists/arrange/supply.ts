// The ranked candidates for a page from one eligible set. When caps have used them up, it asks for a
// pool of what the caps still admit, so it runs dry only when nothing in the set fits.

import { Bitmap, numbersIn } from "../../engine/bitmap.js";
import type { Cap } from "../../store/config/placement-definition.js";
import type { Ranked, RankedEntry } from "../rank/rank.js";
import type { Pool } from "../search.js";
import type { Caps } from "./caps.js";
import { type BoundLayout, poolFor, type Share } from "./layout.js";

/** Work that may pause by yielding a pool, and goes on when it is given that pool ranked. */
export type Arranging<Result> = Generator<Pool, Result, Ranked>;

export interface Filling {
  layout: BoundLayout;
  /** On the page, or kept for a pin. */
  held: Set<number>;
  caps: Caps;
  /** The items that were next in line, and the cap that refused each. */
  capped: Map<number, Cap>;
}

/** Past this many capped items, a trie without them costs less than masking them. */
const mostMasked = 512;

export class Supply {
  private candidates: RankedEntry[] = [];
  /** Whether the candidates are all that was left when they were found. */
  private isComplete = false;
  private lifts = 0;

  constructor(
    private readonly filling: Filling,
    private readonly share: Share,
    ranked?: Ranked,
  ) {
    if (ranked) this.take(ranked);
  }

  *next(): Arranging<RankedEntry | undefined> {
    const { held, caps, capped } = this.filling;
    // The best items may be among those that an earlier pool left out for a cap.
    if (caps.lifts !== this.lifts) yield* this.refill();
    for (;;) {
      for (const entry of this.candidates) {
        if (held.has(entry.item)) continue;
        const cap = caps.refusing(entry.item);
        if (!cap) return entry;
        capped.set(entry.item, cap);
      }
      if (this.isComplete) return undefined;
      yield* this.refill(true);
    }
  }

  *refill(leavesOutCapped = false): Arranging<void> {
    const { layout, held, caps } = this.filling;
    let { eligible, size } = this.share;
    const masked = [...layout.masked, ...held];
    if (leavesOutCapped && caps.areActive) {
      const capped = numbersIn(eligible.items).filter((item) => caps.refusing(item));
      if (capped.length <= mostMasked) masked.push(...capped);
      else {
        const key = `${eligible.key} without ${JSON.stringify(caps.full)}`;
        eligible = { ...eligible, key, items: eligible.items.new_difference(new Bitmap(capped)) };
      }
    }
    this.take(yield poolFor({ eligible, size }, masked, layout.boosts, caps.areActive));
  }

  private take({ pool, entries }: Ranked): void {
    const { layout, caps } = this.filling;
    [this.isComplete, this.lifts] = [entries.length < pool.count, caps.lifts];
    // A boost divides a rank, which means the same for every kind of model. A score would not.
    const rankOf = ({ item }: RankedEntry, at: number): number =>
      layout.boosts.reduce(
        (rank, { items, factor }) => (items.has(item) ? rank / factor : rank),
        at + 1,
      );
    this.candidates = entries
      .map((entry, at) => ({ entry, rank: rankOf(entry, at) }))
      .sort((a, b) => a.rank - b.rank)
      .map(({ entry }) => entry);
  }
}
