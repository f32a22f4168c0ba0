// Why some other item is not in the list, with the way to change that.

import { skipToken, useQuery } from "@apollo/client/react";
import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import { pathOf, pathOfItem } from "../address";
import { graphql } from "../generated";
import type { ReasonKind } from "../generated/graphql";
import { Card } from "../ui/page";
import { Picker } from "../ui/pickers";
import { Loaded, Message, Notice } from "../ui/states";
import { changeTrial } from "./trial";
import type { ListRequest } from "./use-list";

const explanationQuery = graphql(`
  query WhyNot($id: ID!, $list: ListKind, $userId: ID, $recentItemIds: [ID!], $similarTo: ID, $itemIds: [ID!], $text: String, $by: Popularity, $placement: ID, $where: ItemFilter, $options: RecommendationOptions, $draft: DraftInput) {
    explainItem(id: $id, list: $list, userId: $userId, recentItemIds: $recentItemIds, similarTo: $similarTo, itemIds: $itemIds, text: $text, by: $by, placement: $placement, where: $where, options: $options, draft: $draft) {
      outcome message
      reasons { kind message constraintSet { id } }
    }
  }
`);

export function WhyNot({ request }: { request: ListRequest }): ReactNode {
  const [id, setId] = useState("");
  const explanation = useQuery(
    explanationQuery,
    id ? { variables: { ...request, id } } : skipToken,
  );
  function controlFor(kind: ReasonKind): ReactNode {
    if (kind === "BLOCKED") return <Link href={pathOfItem(id)}>Open the item to unblock it</Link>;
    if (kind === "UNLISTED") return <Link href={pathOfItem(id)}>Open the item to list it</Link>;
    if (kind !== "SEEN") return null;
    return request.placement ? (
      <Link href={pathOf("placements", String(request.placement))}>
        The placement can show seen items
      </Link>
    ) : (
      <button type="button" className="link" onClick={() => changeTrial({ includesSeen: true })}>
        Show seen items
      </button>
    );
  }
  return (
    <Card title="Why is an item not shown?">
      <Picker label="Item" sort="item" value={id} onPick={setId} />
      {id && (
        <Loaded query={explanation} what="the reasons">
          {({ explainItem: { outcome, message: verdict, reasons } }) =>
            reasons.length === 0 ? (
              <Notice tone={outcome === "SHOWN" ? "good" : "warn"}>
                <Message of={verdict} />
              </Notice>
            ) : (
              reasons.map(({ kind, message, constraintSet }) => (
                <Notice key={message} tone="warn">
                  <Message of={message} />
                  {constraintSet ? (
                    <Link href={pathOf("sets", constraintSet.id)}>Open the set</Link>
                  ) : (
                    controlFor(kind)
                  )}
                </Notice>
              ))
            )
          }
        </Loaded>
      )}
    </Card>
  );
}
