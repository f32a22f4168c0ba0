// Answers "why is this item not shown?" for one item and one feed.

import { findRejections, type Rejection } from "../constraints/rejections.js";
import type { Limits } from "../limits.js";
import { feedState } from "./feed-state.js";
import type { LiveCatalog } from "./live-catalog.js";
import type { Feed } from "./request.js";

export interface Reason {
  kind: Rejection["kind"] | "UNKNOWN_ITEM" | "SEEN" | "EXCLUDED";
  message: string;
  setId?: string;
  rulePart?: string;
  variantIds: string[];
}

/** Empty if the feed may show the item. */
export async function explainItem(
  live: LiveCatalog,
  itemId: string,
  feed: Feed,
  limits: Limits,
): Promise<Reason[]> {
  const reading = await live.read(feed.userId ?? undefined);
  const { constraints } = live;
  const { items, sets } = constraints;
  const { filter, seen, excluded } = feedState(constraints, feed, reading, limits);
  const plain = (kind: Reason["kind"], message: string): Reason => ({
    kind,
    message,
    variantIds: [],
  });
  const item = items.numberOf(itemId);
  if (item === undefined) return [plain("UNKNOWN_ITEM", `There is no item "${itemId}".`)];

  const reasons = findRejections(constraints, filter, item).map(({ offers, ...rejection }) => ({
    ...rejection,
    message: describe(rejection, sets.enforcedIds),
    variantIds: offers
      .filter((offer) => items.parents[offer] >= 0)
      .map((offer) => items.idOf(offer)),
  }));
  const listed = items.rootOf(item);
  return [
    ...reasons,
    ...(seen.includes(listed) ? [plain("SEEN", "It has been seen. includeSeen lets it in.")] : []),
    ...(excluded.includes(listed) ? [plain("EXCLUDED", "The request's exclude names it.")] : []),
  ];
}

function describe(
  { kind, setId, rulePart }: Omit<Rejection, "offers">,
  enforced: Set<string>,
): string {
  if (kind === "BLOCKED") return "It is blocked. Only unblockItems undoes that.";
  if (setId === undefined) return `It fails this part of the request's rule: ${rulePart}`;
  const set = `the ${enforced.has(setId) ? "enforced " : ""}set "${setId}"`;
  if (kind === "RULE") return `It fails this part of the rule of ${set}: ${rulePart}`;
  return kind === "NOT_IN_SET" ? `It is not included in ${set}.` : `It is excluded from ${set}.`;
}
