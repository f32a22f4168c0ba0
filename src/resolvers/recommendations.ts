// Recommendations, and the reasons why an item is not among them.

import { has } from "../access/scopes.js";
import { AccessError } from "../errors.js";
import type { Influence } from "../lists/because.js";
import { explainItem } from "../lists/explain.js";
import { interestsOf } from "../lists/interests.js";
import { planOf } from "../lists/placements/resolve.js";
import { checkFirst, type PageRequest, rankOptionsOf } from "../lists/request.js";
import type { StorefrontPage } from "../lists/serve.js";
import type { Item } from "../store/catalog/item-types.js";
import { type Model, requireModel } from "../store/models/models.js";
import { type PageInfo, pageInfoOf } from "./connection.js";
import { type Context, ifVisible } from "./context.js";
import type {
  RecommendationConnection,
  RecommendationSource,
  Resolvers,
} from "./generated/schema.js";
import { userNamedBy } from "./token-user.js";

export interface LazyEdge {
  node: Item;
  cursor(): string;
  influences(): Promise<Influence[]>;
  rank: number;
  score: number;
  query?: string;
  quota?: string;
  source: RecommendationSource;
}

export type ListSource = Omit<
  RecommendationConnection,
  "nodes" | "edges" | "pageInfo" | "model"
> & {
  nodes: Item[];
  edges: LazyEdge[];
  pageInfo: PageInfo;
  model?: Model;
  page: StorefrontPage;
};

export type ListArguments = Pick<
  PageRequest,
  "userId" | "recentItemIds" | "similarTo" | "placement" | "where" | "options" | "first" | "after"
> & {
  distinctGroup?: string | null;
  preview?: boolean;
};

function serve(
  context: Context,
  { distinctGroup, preview = false, ...given }: ListArguments,
): Promise<StorefrontPage> {
  const { storefront, caller, groups, isAbandoned } = context;
  const { includeSeen, ...decoding } = given.options ?? {};
  if (caller.token && Object.values(decoding).some((value) => value != null))
    throw new AccessError(
      "FORBIDDEN",
      "A user token has no say in the model or its decoding. Of options it may give only includeSeen.",
    );
  const isRestricted = !has(caller, "READ");
  if (preview && isRestricted)
    throw new AccessError("FORBIDDEN", "preview needs a key with the scope READ.");
  const request = {
    ...given,
    token: caller.token,
    isRestricted,
    isAbandoned,
  };
  const start = async (taken?: number[]): Promise<StorefrontPage> =>
    storefront.serve(
      { ...request, userId: await userNamedBy(context, given.userId), taken },
      { isPreview: preview, allowed: context.confirm() },
    );
  if (distinctGroup == null) return start();
  const earlier = groups.get(distinctGroup) ?? Promise.resolve([]);
  const serving = earlier.then(start);
  const own = serving.then(
    ({ entries }) => entries.map(({ item }) => item),
    () => [],
  );
  groups.set(
    distinctGroup,
    Promise.all([earlier, own]).then((lists) => lists.flat()),
  );
  return serving;
}

export async function recommend(context: Context, request: ListArguments): Promise<ListSource> {
  const page = await serve(context, request);
  context.watch.notePage(page, request.first);
  const { ranking, stagesMs } = page;
  let influences: Promise<Map<number, Influence[]>> | undefined;
  return {
    nodes: page.items,
    edges: page.entries.map(({ item, ...entry }, index) => ({
      ...entry,
      node: page.items[index],
      cursor: () => page.cursorAt(index),
      async influences(): Promise<Influence[]> {
        influences ??= context.recommender.influences(page);
        return (await influences).get(item) ?? [];
      },
      rank: page.offset + index + 1,
    })),
    pageInfo: pageInfoOf(page.items.length, page.cursorAt, page.hasNextPage, request.after),
    eligibleCount: page.eligibleCount,
    requestId: page.requestId,
    arm: page.arm,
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
    page,
  };
}

export const recommendationResolvers: Resolvers = {
  Query: {
    recommendations: (_, request, context) => recommend(context, request),
    async explainItem(_, { id, ...feed }, { recommender, db }) {
      // They change no answer here, but a mistake in them would fail the request being explained.
      rankOptionsOf(feed, 0, db.limits);
      if (feed.options?.model != null) await requireModel(db, feed.options.model);
      const { live } = recommender;
      const reading = await live.read(feed.userId ?? undefined);
      const { request } = planOf(live.config, { ...feed, first: 0 }, db.clock());
      const reasons = explainItem(live, id, request, reading, db.limits);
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
  RecommendationConnection: {
    async trace({ page }, { first }, { recommender, db }) {
      checkFirst(first, db.limits);
      return (await recommender.trace(page, first)) ?? null;
    },
  },
  TraceBranch: {
    example: async ({ example }, _, { recommender }) =>
      (await recommender.items.load(example)) ?? null,
  },
  RecommendationEdge: {
    async because({ influences }, { first }, context) {
      const { recommender, db } = context;
      checkFirst(first, db.limits);
      const top = (await influences()).slice(0, first);
      const items = await Promise.all(
        top.map(({ item }) => ifVisible(context, recommender.items.load(item))),
      );
      return items.flatMap((item, at) => (item ? { item, weight: top[at].weight } : []));
    },
  },
  Reason: {
    constraintSet: ({ setId }, _, { loaders }) =>
      setId === undefined ? null : loaders.set.load(setId),
  },
};
