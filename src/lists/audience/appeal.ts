// How much an item should appeal to a user: how much of what goes with it they have liked lately. It
// needs only the live counts and the titles, so it works with no model, and for an item that is new.

import { sum } from "es-toolkit/math";
import { InputError } from "../../errors.js";
import type { Counts } from "../../shop/counts/counts.js";
import type { ShopClock } from "../../shop/counts/shop-clock.js";
import type { Shop } from "../../shop/shop.js";
import { makeList } from "../make-list.js";
import type { Profile } from "./profiles.js";

export interface AudienceRequest {
  itemId: string;
  includeBuyers: boolean;
}

/** By item. They add up to 1, if there are any. */
type Shares = Map<number, number>;

/** The place in `halfLivesDays` of the half-life that pairs have. */
const pairsHalfLife = 3;
/** With this many events of its own, an item's pairs and its title count the same. */
const evenEvents = 5;
const lookalikeCount = 20;
/** What any other liking counts for, so that among strangers to the item the active come first. */
const anyItemShare = 0.0005;
/** To have looked at the item itself counts for more than all that goes with it. */
const lookShare = 2;

export class Appeal {
  private constructor(
    private readonly item: number,
    private readonly includeBuyers: boolean,
    private readonly shares: Shares,
    /** About how many of the item's purchases are not their buyer's first. */
    private readonly repeatShare: number,
    readonly clock: ShopClock,
  ) {}

  static async of(shop: Shop, { itemId, includeBuyers }: AudienceRequest): Promise<Appeal> {
    const { counts } = await shop.countsAt(await shop.read());
    const [item] = shop.constraints.items.rootsOf([itemId]);
    if (item === undefined) throw new InputError(`There is no item "${itemId}".`);
    const [{ figures }, slot] = [counts, counts.slotOf(item)];
    // Before any await, after which the slot may be another item's.
    const repeatShare = figures.repeatsAt(slot) / (figures.purchasesAt(slot) + evenEvents);
    const partners = partnersOf(counts, item);
    const eventCount = partners.size > 0 ? counts.events.bySlot.lengthOf(slot) : 0;
    const trust = eventCount / (eventCount + evenEvents);
    const shares: Shares = new Map([...partners].map(([other, share]) => [other, trust * share]));
    for (const [other, share] of await lookalikesOf(shop, itemId))
      shares.set(other, (shares.get(other) ?? 0) + (1 - trust) * share);
    return new Appeal(item, includeBuyers, shares, repeatShare, counts.clock);
  }

  admits({ items, bought, disliked }: Profile): boolean {
    const { item, includeBuyers } = this;
    return (
      items.length > 0 && !disliked.includes(item) && (includeBuyers || !bought.includes(item))
    );
  }

  scoreOf({ items, weights, bought }: Profile): number {
    let score = 0;
    for (let at = 0; at < items.length; at++) {
      let share = this.shares.get(items[at]) ?? 0;
      if (items[at] === this.item)
        share = bought.includes(this.item) ? this.repeatShare : lookShare;
      score += weights[at] * (share + anyItemShare);
    }
    return score;
  }
}

/** By the square of the cosine, so that a few close partners outweigh the many that all large orders hold. */
function partnersOf(counts: Counts, item: number): Shares {
  const slot = counts.slotOf(item);
  const weights: Shares = new Map();
  for (const table of slot < 0 ? [] : [counts.together, counts.following]) {
    const { slots, shares } = table.of(slot);
    for (const [at, other] of slots.entries()) {
      const partner = counts.figures.itemAt(other);
      const weight = shares[at] ** 2 / (counts.figures.peopleAt(other, pairsHalfLife) + 1);
      weights.set(partner, (weights.get(partner) ?? 0) + weight);
    }
  }
  return asShares([...weights]);
}

/** Also those that are sold out or blocked: their buyers may be the very ones to tell. */
async function lookalikesOf(shop: Shop, similarTo: string): Promise<Shares> {
  const request = { kind: "similar", similarTo, hasNoModel: true, isEnforced: false };
  const first = Math.min(lookalikeCount, shop.db.limits.first);
  const { entries } = await makeList(shop, { ...request, first });
  const alike = entries.filter(({ source }) => source.shownAs !== "POPULAR");
  return asShares(alike.map(({ item, score }) => [item, score ** 2]));
}

function asShares(weights: [item: number, weight: number][]): Shares {
  const total = sum(weights.map(([, weight]) => weight));
  return new Map(total > 0 ? weights.map(([item, weight]) => [item, weight / total]) : []);
}
