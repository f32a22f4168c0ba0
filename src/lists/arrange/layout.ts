// A placement's pins, quotas, boosts and caps, in terms of the items that are eligible now.

import type { BoundFilter, Constraints } from "../../constraints/constraints.js";
import type { Bitmap } from "../../engine/bitmap.js";
import type { EligibleItems } from "../../engine/live-tries.js";
import type { Boost, Cap, Quota } from "../../store/config/placement-definition.js";
import type { OpenLayout } from "../placements/resolve.js";
import type { Pool } from "../search.js";

export interface OpenFeed {
  constraints: Constraints;
  filter: BoundFilter;
  only?: Bitmap;
  eligible: EligibleItems;
  /** The eligible items that the page must not hold. */
  masked: ReadonlySet<number>;
  /** The items of the earlier pages, in order. */
  shown: readonly number[];
  /** How many the page must hold. That many are left. */
  size: number;
}

/** A set of eligible items, and how many of them a page may take. */
export interface Share {
  eligible: EligibleItems;
  size: number;
}

export interface BoundLayout extends OpenFeed {
  /** Items by their place in the feed, from 0. */
  pins: Map<number, number>;
  quotas: (Quota & Share & { items: Bitmap })[];
  boosts: (Boost & { items: Bitmap })[];
  caps: Cap[];
  /** The items and variants that pass the filter. Caps count the values of these. */
  offers: Bitmap;
  /** The whole page's, and then each quota's. */
  pools: Pool[];
}

/** Up to three times a page of 10, the beam is no wider than for the page itself. */
const [cappedDepth, mostExtra] = [3, 300];

/** No trie is ever made of the result, since no list that is so confined asks the decoder. */
export function among(eligible: EligibleItems, only?: Bitmap): EligibleItems {
  return only
    ? { ...eligible, key: "a list's own items", items: only.new_intersection(eligible.items) }
    : eligible;
}

export function bindLayout(feed: OpenFeed, layout: OpenLayout): BoundLayout {
  const { constraints, filter, size } = feed;
  const inside = ({
    constraintSet,
    rule = "",
  }: Pick<Boost, "constraintSet" | "rule">): EligibleItems => {
    const narrowed =
      constraintSet === undefined
        ? constraints.passing(filter, rule)
        : constraints.inside(filter, constraintSet);
    return among(constraints.eligible(narrowed), feed.only);
  };
  const quotas = layout.quotas.map((quota) => {
    const eligible = inside(quota);
    const most = quota.count * (Math.ceil(size / quota.every) + 1);
    return { ...quota, eligible, items: eligible.items, size: Math.min(size, most) };
  });
  const boosts = layout.boosts.map((boost) => ({
    ...boost,
    items: inside(boost).items,
  }));
  const pins = pinsOf(feed, layout);
  const masked = [...feed.masked, ...pins.values()];
  const pools = [feed, ...quotas].map((share) =>
    poolFor(share, masked, boosts, layout.caps.length > 0),
  );
  const { offers } = constraints.selection(filter);
  return { ...feed, pins, quotas, boosts, caps: layout.caps, offers, pools };
}

/** It asks for more than the share, so that boosts have items to lift and caps have some to spare. */
export function poolFor(
  { eligible, size }: Share,
  masked: number[],
  boosts: BoundLayout["boosts"],
  hasCaps: boolean,
): Pool {
  const reach = boosts.reduce(
    (product, { factor }) => product * Math.max(factor, 1 / factor),
    hasCaps ? cappedDepth : 1,
  );
  return {
    eligible,
    masked: new Set(masked.filter((item) => eligible.items.has(item))),
    count: Math.min(Math.ceil(size * reach), size + mostExtra),
  };
}

/** A pin is one of the eligible items or is dropped, so it overrides no filter, set or block. */
function pinsOf(
  { constraints, eligible, masked, shown }: OpenFeed,
  { pins }: OpenLayout,
): Map<number, number> {
  const places = new Map<number, number>();
  const taken = new Set<number>();
  for (const { itemId, position } of pins.toSorted((a, b) => a.position - b.position)) {
    const [item] = constraints.items.rootsOf([itemId]);
    const isOpen =
      item !== undefined && eligible.items.has(item) && !masked.has(item) && !taken.has(item);
    if (!isOpen || position <= shown.length || places.has(position - 1)) continue;
    places.set(position - 1, item);
    taken.add(item);
  }
  return places;
}
