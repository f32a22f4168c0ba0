// What a shop can truthfully say beside each item of a page, from the user's history and the live counts.

import { arePaired, isPopular, risingTest } from "../shop/counts/claims.js";
import type { Counts } from "../shop/counts/counts.js";
import type { Weighted } from "../shop/counts/shopper.js";
import type { Shop } from "../shop/shop.js";
import type { Page } from "./page.js";

export interface EdgeReason {
  kind: "BOUGHT_WITH" | "BOUGHT_BEFORE" | "VIEWED_BEFORE" | "RISING" | "POPULAR";
  /** The item that it is bought with. */
  item?: number;
}

type Finder = (item: number) => EdgeReason | undefined;

/** Of a longer cart, only so many items are tried. */
const mostGiven = 64;
/** A best seller is bought with everything, so an item of the user's past needs a closer tie than that. */
const leastCosineOfPast = 0.15;
/** The place in `halfLivesDays` of the half-life that pairs have. */
const season = 3;

/** For each entry, the most telling reason that is true. Only items that pass `mayName` are named. */
export function reasonsFor(
  shop: Shop,
  { entries, steps: { plan, allowed, search } }: Page,
  mayName: (item: number) => boolean = () => true,
): (EdgeReason | undefined)[] {
  const { shopper, counts } = search;
  const { items } = shop.constraints;
  const { eventTypes } = shop.config;
  const nameable = (given: Weighted): number[] =>
    given
      .map(([item]) => item)
      .filter((item) => counts.slotOf(item) >= 0 && mayName(item))
      .filter((item) => !items.blocked.has(item) && !items.unlisted.has(item))
      .slice(0, mostGiven);
  const when =
    (kind: EdgeReason["kind"], holds: (item: number) => boolean): Finder =>
    (item) =>
      holds(item) ? { kind } : undefined;

  const views = allowed.events.filter(({ type }) => eventTypes.nameOf(type) === "view");
  const viewed = new Set([...items.rootsOf(views.map(({ itemId }) => itemId)), ...allowed.recent]);
  const hasCart = shopper.cart.length > 0;
  const withFocus = boughtWith(counts, nameable(shopper.focus), hasCart ? 0 : leastCosineOfPast);
  const own = [
    when("BOUGHT_BEFORE", (item) => (shopper.habits.get(item)?.orders ?? 0) > 0),
    when("VIEWED_BEFORE", (item) => viewed.has(item)),
  ];
  const rising = when("RISING", risingTest(counts));
  const popular = when("POPULAR", (item) => isPopular(counts, item));
  const asksForPopular = plan.kind.name === "popular" && plan.request.by !== "RISING";
  const finders = [
    ...(hasCart ? [withFocus, ...own] : [...own, withFocus]),
    ...(asksForPopular ? [popular, rising] : [rising]),
    boughtWith(counts, nameable(shopper.favorites), leastCosineOfPast),
    popular,
  ];
  return entries.map(({ item, source }) => {
    // A pin is there because someone put it there.
    if (source.shownAs === "PINNED") return undefined;
    for (const find of finders) {
      const reason = find(item);
      if (reason) return reason;
    }
    return undefined;
  });
}

/** Names the given item whose orders are most nearly the same as those of the edge's item. */
function boughtWith(counts: Counts, given: number[], leastCosine: number): Finder {
  const peopleOf = (item: number): number => counts.peopleOf(item, season) + 1;
  return (item) => {
    const slot = counts.slotOf(item);
    const partners = given.flatMap((other) => {
      const { slots, shares } = counts.together.of(counts.slotOf(other));
      const at = slots.indexOf(slot);
      if (at < 0) return [];
      const cosine = shares[at] * Math.sqrt(peopleOf(other) / peopleOf(item));
      return cosine >= leastCosine ? [{ other, cosine }] : [];
    });
    const best = partners
      .sort((a, b) => b.cosine - a.cosine)
      .find(({ other }) => arePaired(counts, other, item));
    return best && { kind: "BOUGHT_WITH", item: best.other };
  };
}
