// From queries to items: each query's best matches by BM25, taken in turns.

import { BestItems } from "../../../engine/best-items.js";
import type { Bm25, Bm25Settings } from "../../../search/bm25.js";
import type { Entry, Interest } from "../../serving.js";

export interface Search {
  index: Bm25;
  settings: Bm25Settings;
  isAllowed(item: number): boolean;
}

/** The queries take turns, the best first, to add their share of items. A score is 1 / rank. */
export function retrieve(
  { index, settings, isAllowed }: Search,
  interests: Interest[],
  count: number,
): Entry[] {
  const perTurn = Math.max(1, Math.floor(count / interests.length));
  const queryOf = new Map<number, string>();
  const matches: number[][] = []; // [query], searched when its first turn comes
  for (let before = -1; before < queryOf.size && queryOf.size < count; ) {
    before = queryOf.size;
    for (const [at, { query }] of interests.entries()) {
      const goal = Math.min(count, queryOf.size + perTurn);
      if (queryOf.size === count) break;
      matches[at] ??= index.search(query, settings).best(count, isAllowed).reverse();
      while (queryOf.size < goal && matches[at].length > 0) {
        const item = matches[at].pop() as number;
        if (!queryOf.has(item)) queryOf.set(item, query);
      }
    }
  }
  return Array.from(queryOf, ([item, query], place) => ({ item, query, score: 1 / (place + 1) }));
}

/** Ranks items by the sum of their BM25 scores, each weighted by its query's probability. */
export function expectedMatches(
  { index, settings, isAllowed }: Search,
  interests: Interest[],
  count: number,
): Entry[] {
  const found = new Map<number, { total: number; most: number; query: string }>();
  for (const { query, score } of interests) {
    const { touched, values } = index.search(query, settings);
    for (const item of touched.filter(isAllowed)) {
      const own = found.get(item) ?? { total: 0, most: 0, query };
      own.total += Math.exp(score) * values[item];
      if (values[item] > own.most) [own.most, own.query] = [values[item], query];
      found.set(item, own);
    }
  }
  const best = new BestItems(count);
  for (const [item, { total }] of found) best.offer(item, total);
  return best.best().map((entry) => ({ ...entry, query: found.get(entry.item)?.query }));
}
