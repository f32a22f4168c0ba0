// What one shopper does in the demo shop. They compare a few items of one kind, and may order one
// with what goes with it. A regular also comes back whenever a supply runs out.

import { dayMs, historyDays, type Offer, type Shelf, type SupplyShelf } from "./catalog.js";
import type { Dice } from "./dice.js";
import { Taste } from "./people.js";

export interface Visit {
  /** How long ago it ended. */
  ageMs: number;
  viewed: Offer[];
  /** Empty if the shopper only looked. */
  order: { offer: Offer; quantity: number }[];
}

export class Visitor {
  private readonly taste: Taste;
  /** Nobody buys the same tent twice. */
  private readonly owned = new Set<Offer>();

  constructor(
    private readonly dice: Dice,
    shelves: Shelf[],
    private readonly supplies: SupplyShelf[],
  ) {
    this.taste = new Taste(dice, shelves);
  }

  /** Visits at any time of the shop's history, the oldest first. */
  browse(count: number): Visit[] {
    const { dice, taste } = this;
    const agesMs = Array.from({ length: count }, () => dice.between(0, historyDays * dayMs));
    let next: Shelf | undefined;
    return agesMs
      .sort((a, b) => b - a)
      .map((ageMs) => {
        const shelf = next?.offers.length && dice.chance(0.7) ? next : taste.browse();
        const looks = Math.floor(dice.between(1, 4));
        const viewed = [...new Set(Array.from({ length: looks }, () => taste.choose(shelf)))];
        const chosen = dice.pick(viewed);
        if (this.owned.has(chosen) || dice.chance(0.35)) {
          next = shelf;
          return { ageMs, viewed, order: [] };
        }
        const { offers, lastShelf } = this.withCompanions(chosen, shelf);
        next = lastShelf.next;
        return { ageMs, viewed, order: offers.map((offer) => ({ offer, quantity: 1 })) };
      });
  }

  /** Orders of the same supply of their main interest, each about when the last is used up. */
  restock(): Visit[] {
    const { dice, taste } = this;
    const shelf = dice.pick(
      this.supplies.filter(({ department }) => department === taste.interests[0]),
    );
    const line = { offer: taste.choose(shelf), quantity: Math.floor(dice.between(1, 3)) };
    const visits: Visit[] = [];
    let ageDays = historyDays - dice.between(0, shelf.lastsDays);
    for (; ageDays > 0; ageDays -= shelf.lastsDays * dice.between(0.8, 1.2))
      visits.push({ ageMs: ageDays * dayMs, viewed: [], order: [line] });
    return visits;
  }

  /** Goes on along the item's kit for a while, and adds the supplies that the order calls for. */
  private withCompanions(first: Offer, firstShelf: Shelf): { offers: Offer[]; lastShelf: Shelf } {
    const { dice, taste } = this;
    const offers: Offer[] = [];
    let [offer, shelf] = [first, firstShelf];
    for (;;) {
      if (!this.owned.has(offer)) offers.push(offer);
      this.owned.add(offer);
      const supply = this.supplies.find(({ usedWith }) => usedWith === shelf.product[0]);
      if (supply && dice.chance(0.6)) offers.push(taste.choose(supply));
      const { next } = shelf;
      if (!next?.offers.length || dice.chance(0.3)) return { offers, lastShelf: shelf };
      offer = dice.chance(0.6) ? matchOf(offer, shelf, next) : taste.choose(next);
      shelf = next;
    }
  }
}

/** The item on the next shelf that is made for this one: of its brand, and about as popular. */
function matchOf(offer: Offer, shelf: Shelf, next: Shelf): Offer {
  const place = shelf.offersByBrand.get(offer.brand)?.indexOf(offer) ?? 0;
  const matches = next.offersByBrand.get(offer.brand) ?? next.offers;
  return matches[place % matches.length];
}
