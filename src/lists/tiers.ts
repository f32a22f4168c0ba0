// Steps 3 and 4 for a search, whose better matches come first whoever asks. Each tier of equal
// matches is ranked as a pool of its own, until the page has enough.

import { type Bitmap, fixedSize } from "../engine/bitmap.js";
import { among } from "./arrange/layout.js";
import { type Ranked, rankCandidates } from "./rank/rank.js";
import { isRanked, type Pool, type Search } from "./search.js";
import { gatherCandidates, mostRankedWhole } from "./sources/gather.js";

export async function rankByTiers(search: Search, pool: Pool, tiers: Bitmap[]): Promise<Ranked> {
  const all: Ranked = { pool, found: [], entries: [] };
  for (const [at, tier] of tiers.entries()) {
    const eligible = among(pool.eligible, tier);
    const masked = new Set([...pool.masked].filter((item) => tier.has(item)));
    const count = pool.count - all.entries.length;
    if (count === 0) break;
    const within = {
      ...search,
      ranksAll: isRanked(search) && fixedSize(eligible.items) <= mostRankedWhole,
    };
    const candidates = await gatherCandidates(within, { eligible, masked, count });
    const { found, entries, decoding } = await rankCandidates(within, candidates);
    all.found.push(...found);
    // The whole part of a score is the tier's, so that scores fall all the way down the list.
    const base = tiers.length - 1 - at;
    for (const entry of entries) all.entries.push({ ...entry, score: base + squash(entry.score) });
    all.decoding ??= decoding && { ...decoding, isExact: within.ranksAll };
  }
  return all;
}

/** To between 0 and 1, in the same order. */
function squash(score: number): number {
  return 0.5 + Math.atan(score) / Math.PI;
}
