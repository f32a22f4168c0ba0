// Which past items counted most for each item of a page: how far its score falls without each one.
// That asks nothing of a model but scores, so it holds for every kind, second stage included.

import { Bitmap } from "../engine/bitmap.js";
import { Shopper } from "../shop/counts/shopper.js";
import type { LoadedModel } from "../shop/loaded-models.js";
import type { Shop } from "../shop/shop.js";
import type { Page } from "./page.js";
import { rankCandidates } from "./rank/rank.js";
import type { Search } from "./search.js";
import { gatherCandidates } from "./sources/gather.js";
import { model as modelSource } from "./sources/model.js";
import { subjectFor } from "./sources/subject.js";

const latestEvents = 20;

export interface Influence {
  item: number;
  /** An item's weights add up to 1. */
  weight: number;
}

/** By item, for those that the model chose. */
export async function influencesOn(
  shop: Shop,
  { entries, decoding, steps }: Page,
): Promise<Map<number, Influence[]>> {
  const items = entries.filter(({ source }) => source.shownAs === "MODEL").map(({ item }) => item);
  if (!decoding || items.length === 0) return new Map();
  return shop.models.use(decoding.model.id, async (loaded) => {
    await loaded?.follow();
    // The model may have been loaded afresh since the page was made.
    const model = (loaded as LoadedModel).client;
    const found = await findInfluences({ ...steps.search, model }, items);
    return new Map(items.map((item, at) => [item, found[at]]));
  });
}

/** For each of `items`, the most weighty first. */
export async function findInfluences(search: Search, items: number[]): Promise<Influence[][]> {
  const { history, details = [], cart = [] } = search.asking;
  const past = [...new Set([...history, ...cart].slice(-latestEvents))];
  if ([...history, ...cart].every((item) => item === past[0]))
    return items.map(() => [{ item: past[0], weight: 1 }]);
  const eligible = { key: "because", items: new Bitmap(items), catalogVersion: 0 };
  const pool = { eligible, masked: new Set<number>(), count: items.length };
  const scoresWithout = async (left?: number): Promise<Map<number, number>> => {
    const asking = {
      history: history.filter((item) => item !== left),
      details: details.filter((_, at) => history.at(at - details.length) !== left),
      cart: cart.filter((item) => item !== left),
    };
    const shopper = new Shopper(
      search.shopper.deeds.filter(({ item }) => item !== left),
      asking.cart,
      search.counts,
    );
    const ranker = search.model?.ranker;
    const lesser: Search = {
      ...search,
      sources: [modelSource],
      options: { ...search.options, strategy: "EXHAUSTIVE", isComparing: true },
      asking,
      shopper,
      trained: search.trained &&
        ranker && {
          profile: ranker.profile,
          subject: subjectFor(shopper, asking.history, ranker.knowsOrders),
        },
    };
    const { entries } = await rankCandidates(lesser, await gatherCandidates(lesser, pool));
    return new Map(entries.map(({ item, score }) => [item, score]));
  };
  const [whole, ...lessened] = await Promise.all([undefined, ...past].map(scoresWithout));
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
