// Step 3 of a list: asks each of its sources for candidates from inside a pool.

import { fixedSize, numbersIn } from "../../engine/bitmap.js";
import type { Finding, Pool, Search, Source } from "../search.js";

export interface Found extends Finding {
  source: Pick<Source, "name" | "shownAs">;
  items: number[] | Int32Array;
}

export interface Candidates {
  pool: Pool;
  /** In the order of the sources. No item is in two of them. */
  found: Found[];
}

/** Up to this size, ranking every item costs no more than searching, and is exact. */
export const mostRankedWhole = 1024;
const everyItem = { name: "scoring every item", shownAs: "COUNTS" } as const;

export async function gatherCandidates(search: Search, pool: Pool): Promise<Candidates> {
  const { eligible, count } = pool;
  const size = fixedSize(eligible.items);
  let lacking = Math.min(count, size - pool.masked.size);
  if (lacking === 0) return { pool, found: [] };
  const { strategy } = search.options;
  const isSmall = strategy === "AUTO" ? size <= mostRankedWhole : strategy === "EXHAUSTIVE";
  if (search.ranksAll || (search.signals && isSmall)) {
    const all = eligible.items.clone();
    for (const item of pool.masked) all.remove(item);
    return { pool, found: [{ source: everyItem, items: numbersIn(all) }] };
  }

  const masked = new Set(pool.masked);
  const isOpen = (item: number): boolean => eligible.items.has(item) && !masked.has(item);
  const found: Found[] = [];
  for (const source of search.sources) {
    const finding = await source.find(search, { eligible, masked, count, isOpen, lacking });
    if (!finding) continue;
    // Checked here, so that no source can put a forbidden item on a page, or one item twice.
    const items: number[] = [];
    for (let at = 0; at < finding.items.length; at++) {
      const item = finding.items[at];
      if (!isOpen(item)) continue;
      masked.add(item);
      items.push(item);
    }
    found.push({ source, items, entries: finding.entries, decoding: finding.decoding });
    lacking = Math.max(0, lacking - items.length);
  }
  return { pool, found };
}
