// What a feed means against the catalog of this moment: its filter, its history, what it leaves out.

import type { UserHistory } from "../catalog/histories.js";
import type { BoundFilter, Constraints } from "../constraints/constraints.js";
import { checkLimit, type Limits } from "../limits.js";
import { type Feed, filterOf } from "./request.js";

export interface FeedState {
  filter: BoundFilter;
  /** Oldest first, without the items that do not exist now. */
  history: number[];
  /** How many of its items, at its end, are recent ones and not stored events. */
  recentCount: number;
  /** Empty if seen items may come again. */
  seen: number[];
  excluded: number[];
}

export function feedState(
  constraints: Constraints,
  feed: Feed,
  user: UserHistory,
  limits: Limits,
  isEnforced = true,
): FeedState {
  const recent = [
    ...(feed.recentItemIds ?? []),
    ...(feed.similarTo == null ? [] : [feed.similarTo]),
  ];
  checkLimit("The number of recentItemIds", recent.length, limits, "idsPerList");
  const filter = constraints.bind({
    ...filterOf(feed.where, limits),
    user: user.attributes ?? undefined,
    anchorId: recent.at(-1),
    isEnforced,
  });
  const history = constraints.items.listedAs([...user.itemIds, ...recent]);
  return {
    filter,
    history,
    recentCount: constraints.items.listedAs(recent).length,
    seen: feed.options?.includeSeen ? [] : history,
    excluded: constraints.items.listedAs(feed.where?.exclude ?? []),
  };
}
