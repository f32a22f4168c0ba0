// Why some other item is not in the list.

import { skipToken, useQuery } from "@apollo/client/react";
import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import { graphql } from "../generated";
import { Card } from "../ui/page";
import { pathOf } from "../ui/paths";
import { type Choice, Picker } from "../ui/pickers";
import { Loaded, Notice } from "../ui/states";
import type { ListRequest } from "./trial";

const explanationQuery = graphql(`
  query WhyNot($id: ID!, $userId: ID, $recentItemIds: [ID!], $placement: ID, $where: ItemFilter, $model: ID) {
    explainItem(id: $id, userId: $userId, recentItemIds: $recentItemIds, placement: $placement, where: $where, options: { model: $model }) {
      outcome message
      reasons { message constraintSet { id } }
    }
  }
`);

export function WhyNot({ request, model }: { request: ListRequest; model: string }): ReactNode {
  const [item, setItem] = useState<Choice>();
  const explanation = useQuery(
    explanationQuery,
    item ? { variables: { ...request, id: item.id, model: model || undefined } } : skipToken,
  );
  return (
    <Card title="Why is an item not shown?">
      <Picker label="Item" sort="item" value={item?.title || item?.id} onPick={setItem} />
      {item && (
        <Loaded query={explanation} what="the reasons">
          {({ explainItem: { outcome, message: verdict, reasons } }) =>
            reasons.length === 0 ? (
              <Notice tone={outcome === "SHOWN" ? "good" : "warn"}>{verdict}</Notice>
            ) : (
              reasons.map(({ message, constraintSet }) => (
                <Notice key={message} tone="warn">
                  {message}{" "}
                  {constraintSet && (
                    <Link href={pathOf("sets", constraintSet.id)}>Open the set</Link>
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
