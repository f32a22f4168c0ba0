// Answers "why is this item not shown?". It makes the list, and says at which step the item fell out.

import type { Shop } from "../shop/shop.js";
import { targetOf } from "../store/config/arms.js";
import { filterItems } from "./filter.js";
import { makeList } from "./make-list.js";
import type { Page } from "./page.js";
import { planList } from "./plan.js";
import { type Reason, reasonsAgainst } from "./reasons.js";
import type { PageRequest } from "./request.js";

interface Verdict {
  outcome: "SHOWN" | "FILTERED" | "MASKED" | "RANKED_TOO_LOW" | "DISPLACED" | "CAPPED";
  message: string;
  /** From 1, if it is shown. */
  rank?: number;
}

export interface Explanation {
  eligible: boolean;
  reasons: Reason[];
  /** Makes the page, so it is worked out only if someone asks. */
  verdict(): Promise<Verdict>;
}

const maskKinds = new Set<Reason["kind"]>(["SEEN", "DISLIKED", "EXCLUDED"]);

export async function explainItem(
  shop: Shop,
  itemId: string,
  request: PageRequest,
): Promise<Explanation> {
  const plan = await planList(shop, request);
  const reasons = reasonsAgainst(shop.constraints, filterItems(shop, plan), plan.request, itemId);
  const [item] = shop.constraints.items.rootsOf([itemId]);

  async function judge(): Promise<Verdict> {
    if (reasons.length > 0) {
      const outcome = reasons.every(({ kind }) => maskKinds.has(kind)) ? "MASKED" : "FILTERED";
      return { outcome, message: reasons.map(({ message }) => message).join(" ") };
    }
    const page = await makeList(shop, request);
    const { eligible, masks } = page.steps.allowed;
    if (!eligible.items.has(item) || Object.values(masks).flat().includes(item))
      return {
        outcome: "FILTERED",
        message: "A change has just ruled it out. Ask again for the reason.",
      };
    return (
      shownOrCapped(page, item) ??
      (await displaced(shop, request, page, item)) ??
      tooLow(page, item)
    );
  }
  let judging: Promise<Verdict> | undefined;
  return {
    eligible: reasons.length === 0,
    reasons,
    verdict(): Promise<Verdict> {
      judging ??= judge();
      return judging;
    },
  };
}

function shownOrCapped({ entries, steps }: Page, item: number): Verdict | undefined {
  const rank = entries.findIndex((entry) => entry.item === item) + 1;
  if (rank > 0) {
    const { source, quota } = entries[rank - 1];
    const why = quota === undefined ? "" : `, for the quota of the set "${quota}"`;
    return {
      outcome: "SHOWN",
      rank,
      message: `It is shown at rank ${rank}${why}. It came from ${source.name}.`,
    };
  }
  const cap = steps.draft.capped.get(item);
  if (!cap) return undefined;
  const most = cap.most === 1 ? "1 item" : `${cap.most} items`;
  const message = `It ranks high enough, but a page may hold only ${most} with the same ${cap.attribute}, and others have that room.`;
  return { outcome: "CAPPED", message };
}

/** An item is displaced if the page would hold it without the placement's pins, quotas and boosts. */
async function displaced(
  shop: Shop,
  request: PageRequest,
  { entries, steps }: Page,
  item: number,
): Promise<Verdict | undefined> {
  const { layout } = steps.allowed;
  if (!layout) return undefined;
  const [place] = [...layout.pins].find(([, pinned]) => pinned === item) ?? [];
  if (place !== undefined) {
    return {
      outcome: "DISPLACED",
      message: `It is pinned at position ${place + 1}, which is past the first ${entries.length}.`,
    };
  }
  const unarranged = (await makeList(shop, { ...request, isUnarranged: true })).entries.map(
    (entry) => entry.item,
  );
  const newcomers = entries.filter((entry) => !unarranged.includes(entry.item));
  const boosts = layout.boosts.filter(({ items, factor }) =>
    factor < 1 ? items.has(item) : newcomers.some((entry) => items.has(entry.item)),
  );
  const causes = new Set([
    ...newcomers.flatMap(({ source }) => (source.shownAs === "PINNED" ? "a pin" : [])),
    ...newcomers.flatMap(({ quota }) =>
      quota === undefined ? [] : `the quota of the set "${quota}"`,
    ),
    ...boosts.map((boost) => `the boost of ${targetOf(boost)}`),
  ]);
  const rank = unarranged.indexOf(item) + 1;
  if (rank === 0 || causes.size === 0) return undefined;
  const by = new Intl.ListFormat("en").format(causes);
  return {
    outcome: "DISPLACED",
    message: `It would be shown at rank ${rank}, but is displaced by ${by}.`,
  };
}

function tooLow({ entries, steps }: Page, item: number): Verdict {
  const found = steps.rankings
    .flatMap((ranked) => ranked.found)
    .find(({ items }) => items.includes(item));
  const detail = found
    ? `It was a candidate, from ${found.source.name}.`
    : "No source made it a candidate, since each had better items.";
  return {
    outcome: "RANKED_TOO_LOW",
    message: `It may be shown, but ranks below the first ${entries.length}. ${detail}`,
  };
}
