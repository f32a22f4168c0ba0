// The members that a set would have, and who would enter and leave.

import type { ReactNode } from "react";
import { ruleMistakeOf } from "../api/client";
import { graphql } from "../generated";
import type { SetPreviewQuery } from "../generated/graphql";
import { some } from "../ui/format";
import { ItemList } from "../ui/item";
import { Card } from "../ui/page";
import { Badge, Empty, Loaded, type Query } from "../ui/states";

export const previewQuery = graphql(`
  query SetPreview($id: ID!, $input: ConstraintSetInput!) {
    preview: previewConstraintSet(id: $id, input: $input) {
      emptiedSets
      leavesNothing
      changedExperiments
      warnings
      items(first: 5) { totalCount nodes { ...ShownItem } }
      entering(first: 3) { totalCount nodes { ...ShownItem } }
      leaving(first: 3) { totalCount nodes { ...ShownItem } }
    }
  }
`);

export function warningsOf({
  preview: { items, emptiedSets, leavesNothing, changedExperiments, warnings },
}: SetPreviewQuery): string[] {
  if (leavesNothing)
    return [
      "No item would pass all enforced sets, so every list in the shop would be empty.",
      ...warnings,
    ];
  return [
    ...warnings,
    items.totalCount === 0 && "This set would be empty, and so would every list inside it.",
    emptiedSets.length > 0 &&
      `These sets build on it, and would be empty: ${emptiedSets.join(", ")}.`,
    changedExperiments.length > 0 &&
      `The arms of a running experiment differ by this set, so its results would mix the old set and the new: ${changedExperiments.join(", ")}.`,
  ].filter((danger) => danger !== false);
}

interface SetPreviewProps {
  query: Query<SetPreviewQuery>;
  showsChanges: boolean;
}

export function SetPreview({ query, showsChanges }: SetPreviewProps): ReactNode {
  return (
    <Card title="Members">
      {ruleMistakeOf(query.error) ? (
        <Empty>Mend the rule to see its members.</Empty>
      ) : (
        <Loaded query={query} what="the members">
          {({ preview: { items, entering, leaving } }) => (
            <>
              <output className="big">{some(items.totalCount, "item")}</output>
              {items.totalCount === 0 ? (
                <Empty>Write a wider rule, or force items in after saving.</Empty>
              ) : (
                <ItemList items={items.nodes} />
              )}
              {showsChanges && (
                <div className="columns">
                  <div className="stack tight">
                    <h3>
                      <Badge tone="good">{some(entering.totalCount, "item")} would enter</Badge>
                    </h3>
                    <ItemList items={entering.nodes} />
                  </div>
                  <div className="stack tight">
                    <h3>
                      <Badge tone="bad">{some(leaving.totalCount, "item")} would leave</Badge>
                    </h3>
                    <ItemList items={leaving.nodes} />
                  </div>
                </div>
              )}
            </>
          )}
        </Loaded>
      )}
    </Card>
  );
}
