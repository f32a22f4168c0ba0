// What any kind of list becomes if its placement or arm serves something other than recommendations.

import { type ListKind, type ListKindName, listKinds } from "./kinds.js";
import type { Feed } from "./request.js";
import { asGiven, ownPurchases } from "./sources/controls.js";
import { leaders } from "./sources/leaders.js";
import { ordered } from "./sources/ordered.js";
import { popular } from "./sources/popular.js";

/** Undefined if the list is of its usual kind. Such a list has no model and no ranking. */
export function plainKindOf(name: ListKindName, { serves, orderBy }: Feed): ListKind | undefined {
  const { contextOf }: ListKind = listKinds[name];
  if (orderBy) return { contextOf, sources: [ordered, popular] };
  if (serves === "OWN_PURCHASES") return withOwnPurchases(contextOf);
  // A category page or a search that came back empty would be a broken shop, and no fair control.
  if (serves === "NOTHING" && name === "rank") return { contextOf, sources: [asGiven] };
  if (serves === "BEST_SELLERS" || (serves === "NOTHING" && name === "search"))
    return { contextOf, sources: [leaders, popular] };
  return serves === "NOTHING"
    ? { contextOf: () => ({ events: [], onlyIds: [] }), sources: [] }
    : undefined;
}

/** What a user bought has been seen, so this leaves that in unless the request itself says otherwise. */
function withOwnPurchases(contextOf: ListKind["contextOf"]): ListKind {
  return {
    contextOf(feed, taste, types) {
      const context = contextOf(feed, taste, types);
      const seenIds = feed.options?.includeSeen === false ? context.seenIds : context.recentIds;
      return { ...context, events: taste.likings, seenIds: seenIds ?? [] };
    },
    sources: [ownPurchases, leaders, popular],
  };
}
