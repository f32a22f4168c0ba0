// What keeps an item out of a list at the filter step: the filter itself, or the request's masks.

import type { Constraints } from "../constraints/constraints.js";
import { findRejections, type Rejection } from "../constraints/rejections.js";
import type { Allowed } from "./filter.js";
import type { Feed } from "./request.js";

export interface Reason {
  kind: Rejection["kind"] | "UNKNOWN_ITEM" | "NOT_IN_LIST" | "SEEN" | "DISLIKED" | "EXCLUDED";
  message: string;
  setId?: string;
  rulePart?: string;
  variantIds: string[];
}

/** By kind of list, for those that are confined to certain items. */
const outsiders: Record<string, string> = {
  buyAgain: "The user has not bought it, or has returned it.",
  rank: "It is not among itemIds.",
  search: "It does not match the text, or other items match more of its words.",
};

/** Empty if the feed may show the item. */
export function reasonsAgainst(
  constraints: Constraints,
  { filter, masks, only }: Allowed,
  feed: Feed,
  itemId: string,
): Reason[] {
  const [{ items }, { sets }] = [constraints, filter.view];
  const { seen, inCart, disliked, excluded } = masks;
  const plain = (kind: Reason["kind"], message: string): Reason => ({
    kind,
    message,
    variantIds: [],
  });
  const item = items.numberOf(itemId);
  if (item === undefined) return [plain("UNKNOWN_ITEM", `There is no item "${itemId}".`)];

  const whose = feed.placement ? "placement's or the request's" : "request's";
  const reasons = findRejections(constraints, filter, item).map(
    ({ offers, ...rejection }): Reason => {
      const former = formerVariantsBehind({ items, sets }, rejection, item);
      const variants = former.length > 0 ? former : offers.filter((one) => items.parents[one] >= 0);
      return {
        ...rejection,
        message:
          rejection.kind === "BLOCKED" && former.length > 0
            ? "Its last variants are blocked, and it has had none since. Unblock them, or give it a new variant."
            : describe(rejection, sets.enforcedIds, whose),
        variantIds: variants.map((variant) => items.idOf(variant)),
      };
    },
  );
  const root = items.rootOf(item);
  const isHeldOut = feed.serves === "NOTHING" && feed.kind !== "rank" && feed.kind !== "search";
  const outsider = isHeldOut
    ? "The placement shows this user nothing."
    : outsiders[feed.kind ?? ""];
  return [
    ...reasons,
    ...(only && !only.has(root) ? [plain("NOT_IN_LIST", outsider)] : []),
    ...(inCart.includes(root) ? [plain("EXCLUDED", "It is in the cart.")] : []),
    ...(seen.includes(root) ? [plain("SEEN", "It has been seen. includeSeen lets it in.")] : []),
    ...(disliked.includes(root)
      ? [plain("DISLIKED", "The user dislikes it, or gave it a low rating.")]
      : []),
    ...(excluded.includes(root)
      ? [
          plain(
            "EXCLUDED",
            `The ${feed.placement ? "placement's or the " : ""}request's exclude names it.`,
          ),
        ]
      : []),
  ];
}

/** The variants that a product no longer has, if they are what a block or an exclude list names. */
function formerVariantsBehind(
  { items, sets }: Pick<Constraints, "items" | "sets">,
  { kind, setId = "" }: Omit<Rejection, "offers">,
  item: number,
): readonly number[] {
  if (kind === "BLOCKED") return items.blockedThrough(item);
  const variants = kind === "EXCLUDED_FROM_SET" ? items.lastVariantsOf(item) : [];
  const isExcluded = (one: number): boolean =>
    sets.byId.get(setId)?.excluded.has(items.idOf(one)) ?? false;
  return variants.every(isExcluded) ? variants : [];
}

function describe(
  { kind, setId, rulePart }: Omit<Rejection, "offers">,
  enforced: Set<string>,
  whose: string,
): string {
  if (kind === "BLOCKED") return "It is blocked. Only unblockItems undoes that.";
  if (kind === "UNLISTED")
    return "It is unlisted: a draft, an archived or hidden product, or one that has left the feed.";
  if (setId === undefined) return `It fails this part of the ${whose} rule: ${rulePart}`;
  const set = `the ${enforced.has(setId) ? "enforced " : ""}set "${setId}"`;
  if (kind === "RULE") return `It fails this part of the rule of ${set}: ${rulePart}`;
  return kind === "NOT_IN_SET" ? `It is not included in ${set}.` : `It is excluded from ${set}.`;
}
