// One model's list, with the reason for each item.

import { useQuery } from "@apollo/client/react";
import { type ReactNode, useEffect } from "react";
import { graphql } from "../generated";
import type { TrialEdgeFragment } from "../generated/graphql";
import { figure, kindNames, percent, some } from "../ui/format";
import { ItemLine } from "../ui/item";
import { Badge, Empty, Loaded } from "../ui/states";
import type { ListRequest } from "./trial";

graphql(`
  fragment TrialEdge on RecommendationEdge {
    rank source quota query
    node { ...ShownItem }
    because(first: 1) { weight item { id title } }
  }
`);
const listQuery = graphql(`
  query TrialList($userId: ID, $recentItemIds: [ID!], $placement: ID, $where: ItemFilter, $model: ID, $draft: DraftInput) {
    recommendations(userId: $userId, recentItemIds: $recentItemIds, placement: $placement, where: $where, options: { model: $model }, draft: $draft, preview: true) {
      eligibleCount arm heldOut
      model { kind }
      decoding { strategy beamWidth }
      timing { historyMs filterMs rankMs loadMs }
      edges { ...TrialEdge }
    }
  }
`);

export function ResultList({
  request,
  model,
  onOutcome,
}: {
  request: ListRequest;
  model: string;
  onOutcome?(error: unknown): void;
}): ReactNode {
  const list = useQuery(listQuery, { variables: { ...request, model: model || undefined } });
  useEffect(() => onOutcome?.(list.error), [list.error, onOutcome]);
  return (
    <Loaded query={list} what="the list">
      {({ recommendations: page }) => {
        if (page?.heldOut)
          return (
            <Empty>
              This shopper is held out{page.arm && ` by the arm “${page.arm}”`}, and gets no list.
            </Empty>
          );
        if (!page?.edges.length)
          return (
            <Empty>
              No item is eligible. Widen the filter
              {!request.draft && ", or ask below why an item is not shown"}.
            </Empty>
          );
        const { decoding, timing } = page;
        const facts = [
          `${some(page.eligibleCount, "eligible item")}`,
          page.model ? kindNames[page.model.kind] : "no model",
          decoding && (decoding.beamWidth ? `beam of ${decoding.beamWidth}` : "every item scored"),
          page.arm && `arm ${page.arm}`,
          `${figure(timing.historyMs + timing.filterMs + timing.rankMs + timing.loadMs, 1)} ms`,
        ];
        return (
          <>
            <small>{facts.filter(Boolean).join(" · ")}</small>
            <ol className="lines ranked" aria-label="Recommended items" aria-busy={list.loading}>
              {page.edges.map((edge) => (
                <li key={edge.node.id}>
                  <ItemLine item={edge.node}>{reasonOf(edge)}</ItemLine>
                  {edge.quota && <Badge tone="good">{edge.quota}</Badge>}
                </li>
              ))}
            </ol>
          </>
        );
      }}
    </Loaded>
  );
}

function reasonOf({ source, query, because: [cause] }: TrialEdgeFragment): string {
  if (source === "ORDERED") return "Next in the placement's order";
  if (source === "PINNED") return "Pinned here by the placement";
  if (source === "POPULAR") return "Popular lately";
  if (source === "COUNTS") return "From the live counts of orders and views";
  if (query) return `Found by searching for “${query}”`;
  return cause
    ? `${percent(cause.weight, 0)} because of ${cause.item.title || cause.item.id}`
    : "From the history as a whole";
}
