// What a feed means against the catalog of this moment: its filter, its history, what it leaves out.

import { has } from "../access/scopes.js";
import { visibilityOf } from "../access/visibility.js";
import type { BoundFilter, FilterPart } from "../constraints/constraints.js";
import { checkLimit, type Limits } from "../limits.js";
import type { RankQuery } from "../models/ranker.js";
import type { LiveCatalog } from "../shop/live-catalog.js";
import type { UserHistory } from "../store/events/histories.js";
import type { PastEvent } from "../store/events/past-event.js";
import { type Taste, tasteOf } from "../store/events/taste.js";
import { type Feed, filterOf, type ItemFilter, type PageRequest } from "./request.js";

export interface FeedState {
  filter: BoundFilter;
  /** Oldest first, without the items that do not exist now. */
  history: number[];
  /** The stored events at the start of the history. */
  events: PastEvent[];
  /** Empty if seen items may come again. */
  seen: number[];
  disliked: number[];
  excluded: number[];
}

/** The likings are only those of items that exist now. */
export function liveTasteOf(
  { constraints: { items }, config }: LiveCatalog,
  events: PastEvent[],
): Taste {
  const taste = tasteOf(events, config.eventTypes, (id) => items.listedAs([id])[0] ?? id);
  return {
    ...taste,
    likings: taste.likings.filter(({ itemId }) => items.numberOf(itemId) !== undefined),
  };
}

export function feedState(
  live: LiveCatalog,
  feed: Feed,
  user: UserHistory,
  limits: Limits,
  isEnforced = true,
): FeedState {
  const { constraints } = live;
  const { items } = constraints;
  const { similarTo, token, frames = [] } = feed;
  const recent = [...(feed.recentItemIds ?? []), ...(similarTo == null ? [] : [similarTo])];
  checkLimit("The number of recentItemIds", recent.length, limits, "idsPerList");
  // A rule could otherwise read the attributes of an item that the token does not let its holder see.
  const anchor = token && recent.length > 0 ? items.numberOf(recent[recent.length - 1]) : undefined;
  const isAnchorHidden =
    token && anchor !== undefined && !visibilityOf(constraints, token, user.attributes)(anchor);
  const filter = constraints.bind({
    ...partsOf(live, feed, limits),
    user: user.attributes ?? undefined,
    anchorId: isAnchorHidden ? undefined : recent.at(-1),
    isEnforced,
  });
  // For `similar` the user gives attributes and dislikes, and no history.
  const { likings, seenIds, dislikedIds } = liveTasteOf(live, user.events);
  const events = similarTo == null ? likings : [];
  const excludedIds = [feed.where, token?.where, ...frames].flatMap(
    (where) => where?.exclude ?? [],
  );
  return {
    filter,
    history: items.listedAs([...events.map(({ itemId }) => itemId), ...recent]),
    events,
    seen: feed.options?.includeSeen
      ? []
      : items.listedAs([...(similarTo == null ? seenIds : []), ...recent]),
    disliked: items.listedAs(dislikedIds),
    excluded: items.excludedBy(excludedIds),
  };
}

/** A frame's own variables come first, then a token's, and only then the request's. */
function partsOf(
  { config }: LiveCatalog,
  { where, token, frames = [], isRestricted }: Feed,
  limits: Limits,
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

/** Of the history's last `count` places, for the kinds of model that read them. */
export function detailsOf(
  { recentDetails }: PageRequest,
  { history, events }: FeedState,
  count: number,
): RankQuery["details"] {
  if (count === 0) return undefined;
  if (events.length === 0) return recentDetails;
  const stored = events
    .slice(-count)
    .map(({ type, rating, seconds }) => ({ type, rating, seconds }));
  return [...stored, ...Array(Math.min(history.length - events.length, count))];
}
