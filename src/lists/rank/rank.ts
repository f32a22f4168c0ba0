// Step 4 of a list: puts a pool's candidates in order. A model's ranker does that by their signals,
// or else a blend does. With neither, they stay in the order of their sources.

import { setImmediate } from "node:timers/promises";
import { BestItems, type ScoredItem } from "../../engine/best-items.js";
import type { Entry } from "../../models/serving.js";
import { type Decoding, evidenceOf, isRanked, type Search } from "../search.js";
import type { Candidates, Found } from "../sources/gather.js";
import { type Candidate, candidateOf } from "./signal.js";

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
const itemsPerTurn = 4_096;

export async function rankCandidates(search: Search, { pool, found }: Candidates): Promise<Ranked> {
  const { model, signals, blend, asking, isAbandoned } = search;
  let decoding = found.find((one) => one.decoding)?.decoding;
  const given = new Map(
    found.flatMap(({ entries = [] }) => entries.map((entry) => [entry.item, entry] as const)),
  );
  if (!isRanked(search)) {
    const entries = found.flatMap(({ source, items }) =>
      Array.from(items, (item) => ({ item, score: 0, ...given.get(item), source })),
    );
    return { pool, found, entries: entries.slice(0, pool.count), decoding };
  }

  const all = itemsOf(found);
  const best = new BestItems(pool.count);
  for (let from = 0; from < all.length; from += itemsPerTurn) {
    const items = all.slice(from, from + itemsPerTurn);
    const evidence = evidenceOf(search);
    const candidates: Candidate[] = [];
    for (const item of items) candidates.push(candidateOf(evidence, item));
    if (model && signals) {
      const list = {
        state: decoding?.state,
        // A long history is costly to send to the model's thread.
        asking: decoding?.state && !model.threads.traits.hasAdviser ? undefined : asking,
        items,
        signals: signals.read(evidence, candidates),
        count: pool.count,
        beamWidth: search.options.beamWidth,
      };
      const { entries, batchSize } = await model.rescorings.load({ list, isAbandoned });
      for (const entry of entries) {
        best.offer(entry.item, entry.score);
        if (entry.query) given.set(entry.item, entry);
      }
      decoding ??= { isExact: true, batchSize };
    } else if (blend) {
      const scoreOf = blend(evidence);
      for (const one of candidates)
        best.offer(one.item, scoreOf(one, given.get(one.item)?.score ?? 0));
      if (from + itemsPerTurn < all.length) await setImmediate();
    }
  }
  const withSource = ({ item, score }: ScoredItem): RankedEntry => {
    // What the other sources did not find is the last one's, so a whole catalog is never looked through.
    const { source } = found.find(
      ({ items }, at) => at === found.length - 1 || items.includes(item),
    ) as Found;
    if (!signals) return { item, score, source };
    const { query } = given.get(item) ?? {};
    return { item, score, query, source: { name: source.name, shownAs: "MODEL" } };
  };
  return { pool, found, entries: best.best().map(withSource), decoding };
}

export function itemsOf(found: Found[]): Int32Array {
  const all = new Int32Array(found.reduce((sum, { items }) => sum + items.length, 0));
  let filled = 0;
  for (const { items } of found) {
    all.set(items, filled);
    filled += items.length;
  }
  return all;
}
