// The decoder's search for a page, level by level, for those who want to watch it.

import type { TraceLevel } from "../engine/trace.js";
import type { Shop } from "../shop/shop.js";
import type { Page } from "./page.js";

/** Undefined unless a model that was trained here decoded it. `most` is the branches on a level. */
export async function traceOf(
  shop: Shop,
  { decoding, steps }: Page,
  most: number,
): Promise<TraceLevel[] | undefined> {
  const pool = steps.rankings.find((ranked) => ranked.decoding)?.pool;
  // A list that is confined to certain items has no trie.
  if (!decoding || !pool || steps.allowed.only) return undefined;
  const { asking, options } = steps.search;
  return shop.models.use(decoding.model.id, async (model) => {
    if (!model?.client.ranker || !model.client.threads.traits.levels) return undefined;
    const catalog = shop.constraints.eligible(shop.constraints.bind({ isEnforced: false }));
    await model.follow();
    const query = { ...asking, masked: [...pool.masked] };
    return model.client.threads.onFirst("trace", catalog, pool.eligible, { query, options, most });
  });
}
