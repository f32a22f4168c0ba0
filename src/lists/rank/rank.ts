// Step 4 of a list: puts a pool's candidates in order. A model's ranker does that by their signals.
// With no ranker, they stay in the order of their sources.

import { BestItems } from "../../engine/best-items.js";
import type { Entry } from "../../models/serving.js";
import type { ModelClient, Ranker } from "../../shop/model-client.js";
import type { Decoding, Search } from "../search.js";
import type { Candidates, Found } from "../sources/gather.js";
import { signalsOf } from "./signals.js";

export interface RankedEntry extends Entry {
  source: Found["source"];
}

export interface Ranked extends Candidates {
  /** Best first. Fewer than the pool's count only if the pool has no more. */
  entries: RankedEntry[];
  /** Missing if no model was asked. */
  decoding?: Decoding;
}

/** Signals are made on the main thread, so a whole catalog goes in parts, with other work between. */
const itemsPerCall = 16_384;

export async function rankCandidates(search: Search, { pool, found }: Candidates): Promise<Ranked> {
  const { model, ranker } = search;
  const isRescored = ({ source }: Found): boolean =>
    ranker !== undefined && source.shownAs === "MODEL";
  const rescored = found.filter(isRescored);
  const first =
    model && ranker && rescored.length > 0
      ? await rescore({ ...search, model, ranker }, rescored, pool.count)
      : { entries: [], decoding: found.find(({ decoding }) => decoding)?.decoding };
  const rest = found.filter((one) => !isRescored(one)).flatMap(withOwnScores);
  return {
    pool,
    found,
    entries: [...first.entries, ...rest].slice(0, pool.count),
    decoding: first.decoding,
  };
}

function withOwnScores({ source, items, entries = [] }: Found): RankedEntry[] {
  const byItem = new Map(entries.map((entry) => [entry.item, entry]));
  return Array.from(items, (item) => ({ item, score: 0, ...byItem.get(item), source }));
}

async function rescore(
  { model, ranker, history, isAbandoned }: Search & { model: ModelClient; ranker: Ranker },
  found: Found[],
  count: number,
): Promise<Pick<Ranked, "entries" | "decoding">> {
  const all = new Int32Array(found.reduce((sum, { items }) => sum + items.length, 0));
  let filled = 0;
  for (const { items } of found) {
    all.set(items, filled);
    filled += items.length;
  }
  let decoding = found.find((one) => one.decoding)?.decoding;
  const best = new BestItems(count);
  for (let from = 0; from < all.length; from += itemsPerCall) {
    const items = all.slice(from, from + itemsPerCall);
    const signals = signalsOf(ranker.profile.turnTo(history), items, ranker.signalCount);
    const state = decoding?.state;
    const list = { history: state ? [] : history, state, items, signals, count };
    const { entries, batchSize } = await model.rescorings.load({ list, isAbandoned });
    for (const { item, score } of entries) best.offer(item, score);
    decoding ??= { isExact: true, batchSize };
  }
  // What the other sources did not find is the last one's, so a whole catalog is never looked through.
  const sourceOf = (item: number): Found["source"] =>
    found.find(({ items }, at) => at === found.length - 1 || items.includes(item))
      ?.source as Found["source"];
  return {
    entries: best.best().map(({ item, score }) => ({ item, score, source: sourceOf(item) })),
    decoding,
  };
}
