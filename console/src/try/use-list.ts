// Turns a trial into a request, and asks for its list.

import type { TypedDocumentNode } from "@apollo/client";
import { skipToken, useQuery } from "@apollo/client/react";
import { graphql } from "../generated";
import type { TrialPageFragment, WhyNotQueryVariables } from "../generated/graphql";
import { parsedJson } from "../ui/json";
import type { Query } from "../ui/states";
import { useSettled } from "../ui/use-settled";
import { kinds } from "./kinds";
import { useTrial } from "./trial";

/** As `explainItem` takes it. Each kind's own query takes its part of the same. */
export type ListRequest = Omit<WhyNotQueryVariables, "id">;

interface Answer {
  list?: TrialPageFragment | null;
  anchor?: { list?: TrialPageFragment | null } | null;
}

export interface List {
  query: Query<Answer> & { loading: boolean };
  page?: TrialPageFragment | null;
}

const someoneQuery = graphql(`
  query Someone { users(first: 1) { nodes { id } } }
`);

/** The chosen user, or at first the shop's first one. Empty for a visitor, and missing until that is known. */
export function useShopper(): string | undefined {
  const chosen = useTrial(({ user }) => user);
  const { data } = useQuery(someoneQuery, chosen === undefined ? {} : skipToken);
  return chosen ?? (data && (data.users.nodes[0]?.id ?? ""));
}

/** The part of a request that says who asks for which list, or else what is missing for that. */
export function useAsking():
  | { request: ListRequest; missing?: undefined }
  | { request?: undefined; missing: string } {
  const [{ kind, items, by, ...typed }, user] = [useTrial(), useShopper()];
  const [text, variables] = [
    useSettled(typed.text.trim()),
    parsedJson(useSettled(typed.variables)),
  ];
  if (user === undefined) return { missing: "Looking for a shopper…" };
  const [need, missing] = kinds[kind].needs ?? [];
  if (need && missing && { items, text, user }[need].length === 0) return { missing };
  const own: Partial<Record<typeof kind, ListRequest>> = {
    RECOMMENDATIONS: { recentItemIds: items },
    SIMILAR: { similarTo: items.at(-1) },
    BOUGHT_TOGETHER: { itemIds: items },
    POPULAR: { by },
    RANK: { itemIds: items },
    SEARCH: { text },
  };
  return { request: { list: kind, userId: user || undefined, where: { variables }, ...own[kind] } };
}

export function useList(request?: ListRequest): List {
  const document = kinds[request?.list ?? "RECOMMENDATIONS"].query as TypedDocumentNode<Answer>;
  const query = useQuery(document, request ? { variables: request } : skipToken);
  return { query, page: pageIn(query.data ?? (query.error ? undefined : query.previousData)) };
}

export function pageIn(answer?: Answer): List["page"] {
  return answer?.list ?? answer?.anchor?.list;
}
