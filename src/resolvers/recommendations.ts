// Recommendations, and the reasons why an item is not among them.

import { once } from "es-toolkit/function";
import { has } from "../access/scopes.js";
import { AccessError } from "../errors.js";
import { type Influence, influencesOn } from "../lists/because.js";
import { type EdgeReason, reasonsFor } from "../lists/edge-reasons.js";
import { explainItem } from "../lists/explain.js";
import { interestsOf } from "../lists/interests.js";
import { checkFirst, type PageRequest } from "../lists/request.js";
import { type ServedPage, serveList } from "../lists/serve.js";
import { traceOf } from "../lists/trace.js";
import type { Item } from "../store/catalog/item-types.js";
import { type Model, requireModel } from "../store/models/models.js";
import { type PageInfo, pageInfoOf } from "./connection.js";
import { type Context, ifVisible, userNamedBy } from "./context.js";
import { explainedKind } from "./explained-kind.js";
import type {
  RecommendationConnection,
  RecommendationSource,
  Resolvers,
} from "./generated/schema.js";

export interface LazyEdge {
  node: Item;
  cursor(): string;
  influences(): Promise<Influence[]>;
  reason(): Promise<EdgeReason | undefined>;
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
  edges(): LazyEdge[];
  pageInfo: PageInfo;
  model?: Model;
  page: ServedPage;
};

export type ListArguments = Pick<
  PageRequest,
  | "kind"
  | "itemIds"
  | "text"
  | "by"
  | "days"
  | "userId"
  | "recentItemIds"
  | "similarTo"
  | "placement"
  | "where"
  | "options"
  | "first"
  | "after"
  | "draft"
> & {
  distinctGroup?: string | null;
  preview?: boolean;
};

function serve(
  context: Context,
  { distinctGroup, preview = false, ...given }: ListArguments,
): Promise<ServedPage> {
  const { shop, caller, groups, isAbandoned } = context;
  const { includeSeen, market, ...decoding } = given.options ?? {};
  if (caller.token && Object.values(decoding).some((value) => value != null))
    throw new AccessError(
      "FORBIDDEN",
      "A user token has no say in the model or its decoding. Of options it may give only includeSeen and market.",
    );
  const isRestricted = !has(caller, "READ");
  const isPreview = preview || given.draft != null;
  if (isPreview && isRestricted)
    throw new AccessError(
      "FORBIDDEN",
      `${preview ? "preview" : "draft"} needs a key with the scope READ.`,
    );
  const request = { ...given, token: caller.token, isRestricted, isAbandoned };
  const start = async (taken?: number[]): Promise<ServedPage> =>
    serveList(
      shop,
      { ...request, userId: await userNamedBy(context, given.userId), taken },
      { isPreview, allowed: context.confirm() },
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
  const { decoding, stagesMs } = page;
  const influences = once(() => influencesOn(context.shop, page));
  const reasons = once(async () => reasonsFor(context.shop, page, await context.visibility?.()));
  return {
    nodes: page.items,
    edges: () =>
      page.entries.map(({ item, source, score, query, quota }, index) => ({
        score,
        query,
        quota,
        source: source.shownAs,
        node: page.items[index],
        cursor: () => page.cursorAt(index),
        influences: async () => (await influences()).get(item) ?? [],
        reason: async () => (await reasons())[index],
        rank: page.offset + index + 1,
      })),
    pageInfo: pageInfoOf(page.items.length, page.cursorAt, page.hasNextPage, request.after),
    eligibleCount: page.eligibleCount,
    requestId: page.requestId,
    arm: page.arm,
    heldOut: page.isHeldOut,
    model: decoding?.model,
    decoding: decoding && {
      strategy: decoding.beamWidth === undefined ? "EXHAUSTIVE" : "BEAM",
      beamWidth: decoding.beamWidth,
      exact: decoding.isExact,
      batchSize: decoding.batchSize,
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
    boughtTogether: (_, request, context) =>
      recommend(context, { ...request, kind: "boughtTogether" }),
    buyAgain: (_, request, context) => recommend(context, { ...request, kind: "buyAgain" }),
    popular: (_, request, context) => recommend(context, { ...request, kind: "popular" }),
    rank: (_, request, context) => recommend(context, { ...request, kind: "rank" }),
    search: (_, request, context) => recommend(context, { ...request, kind: "search" }),
    async explainItem(_, { id, list, by, ...request }, { shop, db, isAbandoned }) {
      // An unknown model is refused even if no page is made, as it would fail the request itself.
      if (request.options?.model != null) await requireModel(db, request.options.model);
      const kind = explainedKind(list, { ...request, by });
      return explainItem(shop, id, { ...request, by: by ?? undefined, kind, isAbandoned });
    },
  },
  ItemExplanation: {
    outcome: async ({ verdict }) => (await verdict()).outcome,
    message: async ({ verdict }) => (await verdict()).message,
    rank: async ({ verdict }) => (await verdict()).rank ?? null,
  },
  User: {
    recommendations: ({ id }, request, context) => recommend(context, { ...request, userId: id }),
    interests: ({ id }, request, { shop }) => interestsOf(shop, { ...request, userId: id }),
  },
  Item: {
    similar: ({ id }, request, context) =>
      recommend(context, { ...request, kind: "similar", similarTo: id }),
  },
  RecommendationConnection: {
    edges: ({ edges }) => edges(),
    async trace({ page }, { first }, { shop, db }) {
      checkFirst(first, db.limits);
      return (await traceOf(shop, page, first)) ?? null;
    },
  },
  TraceBranch: {
    example: async ({ example }, _, { shop }) => (await shop.items.load(example)) ?? null,
  },
  RecommendationEdge: {
    reason: async ({ reason }) => (await reason()) ?? null,
    async because({ influences }, { first }, context) {
      const { shop, db } = context;
      checkFirst(first, db.limits);
      const top = (await influences()).slice(0, first);
      const items = await Promise.all(
        top.map(({ item }) => ifVisible(context, shop.items.load(item))),
      );
      return items.flatMap((item, at) => (item ? { item, weight: top[at].weight } : []));
    },
  },
  EdgeReason: {
    item: ({ item }, _, context) =>
      item === undefined ? null : ifVisible(context, context.shop.items.load(item)),
  },
  Reason: {
    constraintSet: ({ setId }, _, { loaders }) =>
      setId === undefined ? null : loaders.set.load(setId),
  },
};
