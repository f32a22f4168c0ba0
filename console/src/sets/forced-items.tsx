// The items that a set holds or lacks whatever its rule says.

import type { ApolloClient } from "@apollo/client";
import { useApolloClient, useQuery } from "@apollo/client/react";
import { type ReactNode, useState } from "react";
import { useChange } from "../api/use-change";
import { graphql } from "../generated";
import type { SavedSetFragment } from "../generated/graphql";
import { Dialog } from "../ui/dialog";
import { figure } from "../ui/format";
import { Card } from "../ui/page";
import { Pager, usePages } from "../ui/pager";
import { Chips, Picker } from "../ui/pickers";
import { Loaded, Problems, Warnings } from "../ui/states";
import { useTitles } from "../ui/use-titles";
import { previewQuery, warningsOf } from "./set-preview";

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

const allForcedQuery = graphql(`
  query AllForced($id: ID!) { constraintSet(id: $id) { included excluded } }
`);

const perPage = 100;

interface Forcing {
  itemId: string;
  to: "include" | "exclude" | "reset";
}

/** The warnings of a save, for a change that takes members away. Any other change needs none. */
async function warningsBefore(
  client: ApolloClient,
  id: string,
  { itemId, to }: Forcing,
): Promise<string[]> {
  if (to === "include") return [];
  const { data: now } = await client.query({ query: allForcedQuery, variables: { id } });
  const others = (ids: string[] = []): string[] => ids.filter((other) => other !== itemId);
  const input = {
    include: others(now?.constraintSet?.included),
    exclude: others(now?.constraintSet?.excluded).concat(to === "exclude" ? itemId : []),
  };
  const { data } = await client.query({ query: previewQuery, variables: { id, input } });
  return data && data.preview.leaving.totalCount > 0 ? warningsOf(data) : [];
}

interface ForcedProps {
  set: SavedSetFragment;
  mayWrite: boolean;
}

export function ForcedItems(props: ForcedProps): ReactNode {
  return (
    <Card
      title="Exceptions"
      lead="Single items, whatever the rule says. A change here is saved at once, unless it needs a warning."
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
  const [client, force] = [useApolloClient(), useChange(forcing)];
  const [held, setHeld] = useState<Forcing & { warnings: string[] }>();
  const save = ({ itemId, to }: Forcing): Promise<unknown> => force.run({ id, [to]: [itemId] });
  async function attempt(wanted: Forcing): Promise<void> {
    // If it cannot be asked, the save itself says why.
    const warnings = await warningsBefore(client, id, wanted).catch(() => []);
    if (warnings.length > 0) setHeld({ ...wanted, warnings });
    else await save(wanted);
  }
  return (
    <section className="stack tight" aria-label={`Forced ${side}`}>
      <h3>
        Forced {side}: {figure(count)}
      </h3>
      {mayWrite && (
        <Picker
          label={`Force an item ${side}`}
          sort="item"
          onPick={(itemId) => attempt({ itemId, to: isIn ? "include" : "exclude" })}
        />
      )}
      <Loaded query={query} what="the items">
        {() => (
          <Chips
            choices={ids.map((itemId) => ({ id: itemId, title: titleOf(itemId) }))}
            onRemove={mayWrite ? (itemId) => attempt({ itemId, to: "reset" }) : undefined}
          />
        )}
      </Loaded>
      <Pager
        pages={pages}
        pageInfo={{ hasNextPage: skip + perPage < count, endCursor: String(skip + perPage) }}
      />
      <Problems of={force} />
      {held && (
        <Dialog title={`Take ${held.itemId} out of this set?`} onClose={() => setHeld(undefined)}>
          <Warnings of={held.warnings} />
          <div className="row end">
            <button type="button" onClick={() => setHeld(undefined)}>
              Cancel
            </button>
            <button
              type="button"
              className="danger"
              onClick={() => {
                setHeld(undefined);
                void save(held);
              }}
            >
              Take it out anyway
            </button>
          </div>
        </Dialog>
      )}
    </section>
  );
}
