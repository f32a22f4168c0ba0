// Which past items counted most for each item of a page: how far its score falls without each one.
// That asks nothing of a model but scores, so it holds for every kind, second stage included.

import { Bitmap } from "../engine/bitmap.js";
import type { RankOptions, RankQuery } from "../models/ranker.js";
import type { RankingThreads } from "../models/threads/model-threads.js";

const latestEvents = 20;

export interface Influence {
  item: number;
  /** An item's weights add up to 1. */
  weight: number;
}

/** For each of `items`, the most weighty first. */
export async function findInfluences(
  { ranker }: RankingThreads,
  items: number[],
  { history, details = [] }: RankQuery,
  options: RankOptions,
): Promise<Influence[][]> {
  const past = [...new Set(history.slice(-latestEvents))];
  if (history.every((item) => item === past[0]))
    return items.map(() => [{ item: past[0], weight: 1 }]);
  const without = (left?: number): RankQuery => ({
    history: history.filter((item) => item !== left),
    details: details.filter((_, at) => history.at(at - details.length) !== left),
    masked: [],
  });
  const rankings = await ranker.rank(
    { key: "because", items: new Bitmap(items), catalogVersion: 0 },
    { ...options, count: items.length, strategy: "EXHAUSTIVE", isComparing: true },
    [without(), ...past.map(without)],
  );
  const [whole, ...lessened] = rankings.map(
    ({ entries }) => new Map(entries.map(({ item, score }) => [item, score])),
  );
  return items.map((item) => {
    const score = whole.get(item) ?? Number.NaN;
    const falls = past
      .map((earlier, at) => ({ item: earlier, weight: score - (lessened[at].get(item) ?? score) }))
      .filter(({ weight }) => weight > 0);
    const total = falls.reduce((sum, { weight }) => sum + weight, 0);
    return falls
      .map((fall) => ({ ...fall, weight: fall.weight / total }))
      .sort((a, b) => b.weight - a.weight);
  });
}
