// Recommendations, and the reasons why an item is not among them.

import { randomUUID } from "node:crypto";
import type { Item } from "../catalog/items.js";
import { requireModel } from "../catalog/models.js";
import type { Influence } from "../recommend/because.js";
import { explainItem } from "../recommend/explain.js";
import { interestsOf } from "../recommend/interests.js";
import { checkFirst, type PageRequest, rankOptionsOf } from "../recommend/request.js";
import { pageInfoOf } from "./connection.js";
import type { Context } from "./context.js";
import type { RecommendationSource, Resolvers, ResolversParentTypes } from "./generated/schema.js";

export interface LazyEdge {
  node: Item;
  cursor(): string;
  influences(): Promise<Influence[]>;
  rank: number;
  score: number;
  query?: string;
  source: RecommendationSource;
}

async function recommend(
  { recommender, isAbandoned, watch }: Context,
  request: PageRequest,
): Promise<ResolversParentTypes["RecommendationConnection"]> {
  const page = await recommender.recommend({ ...request, isAbandoned });
  watch.notePage(page, request.first);
  const { ranking, stagesMs } = page;
  let influences: Promise<Influence[][]> | undefined;
  return {
    nodes: page.items,
    edges: page.entries.map(({ score, query }, index) => ({
      node: page.items[index],
      cursor: () => page.cursorAt(index),
      async influences(): Promise<Influence[]> {
        influences ??= recommender.influences(page);
        return (await influences)[index] ?? [];
      },
      rank: page.offset + index + 1,
      score,
      query,
      source: index < (ranking?.entries.length ?? 0) ? "MODEL" : "POPULAR",
    })),
    pageInfo: pageInfoOf(page.items.length, page.cursorAt, page.hasNextPage, request.after),
    eligibleCount: page.eligibleCount,
    requestId: randomUUID(),
    model: ranking?.model,
    decoding: ranking && {
      strategy: ranking.beamWidth === undefined ? "EXHAUSTIVE" : "BEAM",
      beamWidth: ranking.beamWidth,
      exact: ranking.isExact,
      batchSize: ranking.batchSize,
    },
    timing: {
      historyMs: stagesMs.history,
      filterMs: stagesMs.filter,
      rankMs: stagesMs.rank,
      loadMs: stagesMs.load,
    },
    catalogVersion: String(page.catalogVersion),
  };
}

export const recommendationResolvers: Resolvers = {
  Query: {
    recommendations: (_, request, context) => recommend(context, request),
    async explainItem(_, { id, ...feed }, { recommender, db }) {
      // They change no answer here, but a mistake in them would fail the request being explained.
      rankOptionsOf(feed, 0, db.limits);
      if (feed.options?.model != null) await requireModel(db, feed.options.model);
      const reasons = await explainItem(recommender.live, id, feed, db.limits);
      return { eligible: reasons.length === 0, reasons };
    },
  },
  User: {
    recommendations: ({ id }, request, context) => recommend(context, { ...request, userId: id }),
    interests: ({ id }, request, { db, recommender }) =>
      interestsOf(db, recommender, { ...request, userId: id }),
  },
  Item: {
    similar: ({ id }, request, context) => recommend(context, { ...request, similarTo: id }),
  },
  RecommendationEdge: {
    async because({ influences }, { first }, { recommender, db }) {
      checkFirst(first, db.limits);
      const top = (await influences()).slice(0, first);
      const items = await Promise.all(top.map(({ item }) => recommender.items.load(item)));
      return items.flatMap((item, at) => (item ? { item, weight: top[at].weight } : []));
    },
  },
  Reason: {
    constraintSet: ({ setId }, _, { loaders }) =>
      setId === undefined ? null : loaders.set.load(setId),
  },
};
