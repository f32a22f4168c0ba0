// The items that a set holds or lacks whatever its rule says.

import { useQuery } from "@apollo/client/react";
import type { ReactNode } from "react";
import { useChange } from "../api/use-change";
import { graphql } from "../generated";
import type { SavedSetFragment } from "../generated/graphql";
import { figure } from "../ui/format";
import { Card } from "../ui/page";
import { Pager, usePages } from "../ui/pager";
import { Chips, Picker } from "../ui/pickers";
import { Loaded, Problems } from "../ui/states";
import { useTitles } from "../ui/use-titles";

const forcedQuery = graphql(`
  query Forced($id: ID!, $isIn: Boolean!, $first: Int!, $skip: Int!) {
    constraintSet(id: $id) {
      included(first: $first, skip: $skip) @include(if: $isIn)
      excluded(first: $first, skip: $skip) @skip(if: $isIn)
    }
  }
`);
const forcing = graphql(`
  mutation ForceItems($id: ID!, $include: [ID!], $exclude: [ID!], $reset: [ID!]) {
    result: updateConstraintSetItems(id: $id, include: $include, exclude: $exclude, reset: $reset) {
      userErrors { message }
    }
  }
`);

const perPage = 100;

interface ForcedProps {
  set: SavedSetFragment;
  mayWrite: boolean;
}

export function ForcedItems(props: ForcedProps): ReactNode {
  return (
    <Card
      title="Exceptions"
      lead="Single items, whatever the rule says. A change here is saved at once."
    >
      <Forced {...props} side="in" />
      <Forced {...props} side="out" />
    </Card>
  );
}

function Forced({ set, mayWrite, side }: ForcedProps & { side: "in" | "out" }): ReactNode {
  const [{ id }, isIn] = [set, side === "in"];
  const count = isIn ? set.includedCount : set.excludedCount;
  const pages = usePages();
  const skip = Number(pages.after ?? 0);
  const query = useQuery(forcedQuery, { variables: { id, isIn, first: perPage, skip } });
  const lists = (query.data ?? query.previousData)?.constraintSet;
  const ids = lists?.included ?? lists?.excluded ?? [];
  const titleOf = useTitles(ids);
  const force = useChange(forcing);
  return (
    <section className="stack tight" aria-label={`Forced ${side}`}>
      <h3>
        Forced {side}: {figure(count)}
      </h3>
      {mayWrite && (
        <Picker
          label={`Force an item ${side}`}
          sort="item"
          onPick={(itemId) => force.run({ id, [isIn ? "include" : "exclude"]: [itemId] })}
        />
      )}
      <Loaded query={query} what="the items">
        {() => (
          <Chips
            choices={ids.map((itemId) => ({ id: itemId, title: titleOf(itemId) }))}
            onRemove={mayWrite ? (itemId) => force.run({ id, reset: [itemId] }) : undefined}
          />
        )}
      </Loaded>
      <Pager
        pages={pages}
        pageInfo={{ hasNextPage: skip + perPage < count, endCursor: String(skip + perPage) }}
      />
      <Problems of={force} />
    </section>
  );
}
