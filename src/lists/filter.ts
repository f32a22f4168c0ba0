// Step 2 of a list: which items the page may hold. It has no await, so all that it gives comes from
// one version of the catalog.

import { has } from "../access/scopes.js";
import { visibilityOf } from "../access/visibility.js";
import type { BoundFilter, FilterPart } from "../constraints/constraints.js";
import { viewWithDrafts } from "../constraints/set-drafts.js";
import { Bitmap, fixedSize } from "../engine/bitmap.js";
import type { EligibleItems } from "../engine/live-tries.js";
import { checkLimit } from "../limits.js";
import type { Shop } from "../shop/shop.js";
import type { PastEvent } from "../store/events/past-event.js";
import { type Taste, tasteOf } from "../store/events/taste.js";
import { among, type BoundLayout, bindLayout } from "./arrange/layout.js";
import type { Plan } from "./plan.js";
import { type Feed, filterOf, type ItemFilter } from "./request.js";
import type { Pool } from "./search.js";

export interface Allowed {
  filter: BoundFilter;
  /** The items that this kind of list is confined to, if it is. */
  only?: Bitmap;
  /** For a search, those items in groups of equal matches, best first. */
  tiers?: Bitmap[];
  /** What passes the filter. Requests with the same filter share this bitmap, and its trie. */
  eligible: EligibleItems;
  /** What only this request must not get, by cause. */
  masks: Record<"seen" | "inCart" | "disliked" | "excluded", number[]>;
  /** How many items the feed could show, over all its pages. */
  eligibleCount: number;
  /** How many of those no earlier page has held. */
  left: number;
  layout?: BoundLayout;
  /** Where candidates are looked for: among all the eligible items, and then inside each quota. */
  pools: Pool[];
  /** What the list starts from, oldest first, without the items that do not exist now. */
  events: PastEvent[];
  recent: number[];
}

export function filterItems(shop: Shop, plan: Plan): Allowed {
  const { constraints } = shop;
  const { items } = constraints;
  const { request, shown, options } = plan;
  const taste = liveTasteOf(shop, plan.reading.events);
  const context = plan.kind.contextOf(request, taste, shop.config.eventTypes);
  const { seenIds = [], onlyIds, text } = context;
  const [recentIds, cartIds] = [context.recentIds ?? [], [...new Set(context.cartIds)].sort()];
  checkLimit("The number of recentItemIds", recentIds.length, shop.db.limits, "idsPerList");
  checkLimit("The number of itemIds", request.itemIds?.length ?? 0, shop.db.limits, "idsPerList");
  // A cart is a set, so only a cart of one item has an item that a rule can call `$item`.
  const filter = bindFilter(shop, plan, cartIds.length === 1 ? cartIds[0] : recentIds.at(-1));
  const { all: matches, tiers } =
    text === undefined ? {} : shop.words.matches(text, constraints.selection(filter));
  const only = onlyIds ? new Bitmap(items.rootsOf(onlyIds)) : matches;
  const eligible = among(constraints.eligible(filter), only);

  const wheres = [request.where, request.token?.where, ...(request.frames ?? [])];
  const masks = {
    seen: request.options?.includeSeen ? [] : items.rootsOf(seenIds),
    inCart: [...new Set(items.rootsOf(cartIds))],
    disliked: items.rootsOf(taste.dislikedIds),
    excluded: items.excludedBy(wheres.flatMap((where) => where?.exclude ?? [])),
  };
  const masked = new Set<number>();
  const mask = (some: readonly number[]): void => {
    for (const item of some) if (eligible.items.has(item)) masked.add(item);
  };
  for (const some of [...Object.values(masks), request.taken ?? []]) mask(some);
  const eligibleCount = fixedSize(eligible.items) - masked.size;
  mask(shown);
  const left = fixedSize(eligible.items) - masked.size;

  const size = Math.min(options.count, left);
  const feed = { constraints, filter, only, eligible, masked, shown, size };
  const layout = plan.layout && bindLayout(feed, plan.layout);
  const pools = layout?.pools ?? [{ eligible, masked, count: options.count }];
  const recent = items.rootsOf(recentIds);
  // One item is what a product page asks about, and a token always names its user. With their history,
  // a regular would get their usual purchases under every product, in place of its companions.
  const events = masks.inCart.length === 1 && plan.kind.blend ? [] : context.events;
  return {
    filter,
    only,
    tiers: request.orderBy ? undefined : tiers,
    eligible,
    masks,
    eligibleCount,
    left,
    layout,
    pools,
    events,
    recent,
  };
}

/** The likings are only those of items that exist now. */
export function liveTasteOf({ constraints: { items }, config }: Shop, events: PastEvent[]): Taste {
  const taste = tasteOf(events, config.eventTypes, (id) => items.rootsOf([id])[0] ?? id);
  return {
    ...taste,
    likings: taste.likings.filter(({ itemId }) => items.numberOf(itemId) !== undefined),
  };
}

function bindFilter(shop: Shop, { request, reading }: Plan, anchorId?: string): BoundFilter {
  const { constraints } = shop;
  const { token, draft, isEnforced = true } = request;
  // A rule could otherwise read the attributes of an item that the token does not let its holder see.
  const anchor = token && anchorId !== undefined ? constraints.items.numberOf(anchorId) : undefined;
  const isAnchorHidden =
    token && anchor !== undefined && !visibilityOf(constraints, token, reading.attributes)(anchor);
  return constraints.bind({
    ...partsOf(shop, request),
    user: reading.attributes ?? undefined,
    anchorId: isAnchorHidden ? undefined : anchorId,
    isEnforced,
    view: draft?.constraintSets?.length
      ? viewWithDrafts(constraints, draft.constraintSets, shop.db.limits)
      : undefined,
  });
}

/** A frame's own variables come first, then a token's, and only then the request's. */
function partsOf(
  { config, db: { limits } }: Shop,
  { where, token, frames = [], isRestricted }: Feed,
): FilterPart & { frames: FilterPart[] } {
  const own = filterOf(where, limits);
  const fixed = token?.where?.variables;
  const variables = fixed ? { ...own.variables, ...fixed } : own.variables;
  const guard = isRestricted
    ? { privateNames: config.privateNames, mayReadUser: false, mayMatchUser: token !== undefined }
    : undefined;
  // The admin key is not among the stored ones.
  const issuer = token && config.keysById.get(token.keyId);
  const unread = issuer && !has(issuer, "READ") ? Object.keys(fixed ?? {}) : [];
  const framed = (frame: ItemFilter): FilterPart => {
    const part = filterOf(frame, limits);
    const settled = { ...fixed, ...part.variables };
    const callersVariables = new Set(
      Object.keys(own.variables ?? {}).filter((name) => !Object.hasOwn(settled, name)),
    );
    const issuersVariables = new Set(
      unread.filter((name) => !Object.hasOwn(part.variables ?? {}, name)),
    );
    return {
      ...part,
      variables: { ...own.variables, ...settled },
      guard: guard && { ...guard, callersVariables, issuersVariables },
    };
  };
  return {
    ...own,
    variables,
    guard,
    frames: [...(token?.where ? [token.where] : []), ...frames.map(framed)],
  };
}
