// The pipeline that makes every list: plan, filter, sources, rank, arrange.

import type { Shop } from "../shop/shop.js";
import { PageDraft } from "./arrange/draft.js";
import { filterItems } from "./filter.js";
import { type Page, pageOf } from "./page.js";
import { planList } from "./plan.js";
import { type Ranked, rankCandidates } from "./rank/rank.js";
import type { PageRequest } from "./request.js";
import { gatherCandidates } from "./sources/gather.js";
import { openSearch } from "./sources/open-search.js";
import { Stopwatch } from "./stopwatch.js";
import { rankByTiers } from "./tiers.js";

export async function makeList(
  shop: Shop,
  request: PageRequest,
  watch = new Stopwatch(),
): Promise<Page> {
  const plan = await planList(shop, request);
  return shop.models.useOrNone(plan.modelId, async (model) => {
    // Loading a model takes time, in which a reload of the catalog may have begun.
    await shop.follower.reach();
    watch.lap("history");

    const allowed = filterItems(shop, plan);
    const draft = new PageDraft(allowed);
    watch.lap("filter");

    const search = await openSearch(shop, model, plan, allowed);
    const rankings: Ranked[] = [];
    // As a rule this runs once. Where caps reject too many items, the draft asks for a further pool.
    for (let { pools } = allowed; pools.length > 0; ) {
      const ranked = await Promise.all(
        pools.map(async (pool) =>
          allowed.tiers
            ? rankByTiers(search, pool, allowed.tiers)
            : rankCandidates(search, await gatherCandidates(search, pool)),
        ),
      );
      pools = draft.arrange(ranked);
      rankings.push(...ranked);
    }
    watch.lap("rank");
    return pageOf({ plan, allowed, model: model?.record, search, rankings, draft });
  });
}
