// One list, with the reason for each item.

import type { ReactNode } from "react";
import type { EdgeReasonKind, TrialEdgeFragment, TrialPageFragment } from "../generated/graphql";
import { figure, kindNames, percent, some } from "../ui/format";
import { ItemLine } from "../ui/item";
import { Badge, Empty, Loaded } from "../ui/states";
import { type List, pageIn } from "./use-list";

interface ResultListProps {
  list: List;
  label?: string;
  /** If given, each line has only the title and this. */
  markOf?(edge: TrialEdgeFragment): ReactNode;
}

export function ResultList({
  list,
  label = "Recommended items",
  markOf,
}: ResultListProps): ReactNode {
  return (
    <Loaded query={list.query} what="the list">
      {(answer) => {
        const page = pageIn(answer);
        if (page?.heldOut && page.edges.length === 0)
          return (
            <Empty>
              This shopper is held out{page.arm && ` by the arm “${page.arm}”`}, and gets no list.
            </Empty>
          );
        if (!page?.edges.length) return <Empty>No item is eligible for this list.</Empty>;
        return (
          <>
            <small>
              {factsOf(page)
                .slice(0, markOf && 2)
                .filter(Boolean)
                .join(" · ")}
            </small>
            <ol className="lines ranked" aria-label={label} aria-busy={list.query.loading}>
              {page.edges.map((edge) => (
                <li key={edge.node.id}>
                  {markOf ? (
                    <div>
                      <span className="title">{edge.node.title || edge.node.id}</span>{" "}
                      {markOf(edge)}
                    </div>
                  ) : (
                    <>
                      <ItemLine item={edge.node}>{reasonOf(edge)}</ItemLine>
                      {edge.quota && <Badge tone="good">{edge.quota}</Badge>}
                    </>
                  )}
                </li>
              ))}
            </ol>
          </>
        );
      }}
    </Loaded>
  );
}

function factsOf({ eligibleCount, arm, model, decoding, timing }: TrialPageFragment): unknown[] {
  return [
    some(eligibleCount, "eligible item"),
    arm && `arm ${arm}`,
    model ? kindNames[model.kind] : "no model",
    decoding && (decoding.beamWidth ? `beam of ${decoding.beamWidth}` : "every item scored"),
    `${figure(timing.historyMs + timing.filterMs + timing.rankMs + timing.loadMs, 1)} ms`,
  ];
}

const reasons: Record<EdgeReasonKind, string> = {
  BOUGHT_WITH: "Often bought with",
  BOUGHT_BEFORE: "Bought before",
  VIEWED_BEFORE: "Viewed before",
  RISING: "Rising",
  POPULAR: "Popular lately",
};

function reasonOf({ source, query, reason, because: [cause] }: TrialEdgeFragment): string {
  if (source === "ORDERED") return "Next in the placement's order";
  if (source === "PINNED") return "Pinned here by the placement";
  if (source === "POPULAR") return "Popular lately";
  if (query) return `Found by searching for “${query}”`;
  if (cause) return `${percent(cause.weight, 0)} because of ${cause.item.title || cause.item.id}`;
  if (reason?.kind === "BOUGHT_WITH")
    return `${reasons.BOUGHT_WITH} ${reason.item?.title || reason.item?.id}`;
  if (reason) return reasons[reason.kind];
  return source === "COUNTS"
    ? "From the live counts of orders and views"
    : "From the history as a whole";
}
