// One placement, or a new one.

import { skipToken, useQuery } from "@apollo/client/react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { pathOf } from "../address";
import { graphql } from "../generated";
import { EarningsCard } from "../reports/earnings";
import { Experiments } from "../reports/experiments";
import { useMay } from "../session";
import { TryLink } from "../try/try-link";
import { CopyButton } from "../ui/copy-button";
import { Card, Page } from "../ui/page";
import { Loaded } from "../ui/states";
import { DeleteButton, Missing } from "../versions/deletion";
import { PlacementEditor } from "./placement-editor";
import { PlacementHistory } from "./placement-history";

graphql(`
  fragment PlacementVersion on PlacementRevision { version author createdAt definition }
`);
const placementQuery = graphql(`
  query OnePlacement($id: ID!) {
    placement(id: $id) {
      experiments(first: 20) { ...ExperimentSpan }
      history(first: 1) { nodes { ...PlacementVersion } }
    }
  }
`);
const deletion = graphql(`
  mutation DeletePlacement($id: ID!) { result: deletePlacement(id: $id) { userErrors { code message } } }
`);

export function PlacementPage({ id }: { id?: string }): ReactNode {
  const query = useQuery(placementQuery, id === undefined ? skipToken : { variables: { id } });
  const mayWrite = useMay("WRITE_CONSTRAINTS");
  if (id === undefined)
    return (
      <Page title="New placement">
        <PlacementEditor />
      </Page>
    );
  return (
    <Page
      title={id}
      lead={<Link href="/placements">All placements</Link>}
      actions={
        <>
          <TryLink placement={id}>Try it</TryLink>
          {mayWrite && <DeleteButton list="placements" id={id} mutation={deletion} />}
        </>
      }
    >
      <Loaded query={query} what="the placement">
        {({ placement }) => {
          if (!placement)
            return (
              <Missing noun="placement" path={pathOf("placements", id)}>
                <PlacementEditor savedId={id} />
              </Missing>
            );
          const [latest] = placement.history.nodes;
          return (
            <>
              {placement.experiments.length > 0 && (
                <Experiments
                  placement={{ id, version: latest.version }}
                  experiments={placement.experiments}
                />
              )}
              <PlacementEditor savedId={id} saved={latest} />
              <EarningsCard placement={id} />
              <div className="columns">
                <PlacementHistory id={id} latest={latest} />
                <ForDevelopers id={id} />
              </div>
            </>
          );
        }}
      </Loaded>
    </Page>
  );
}

function ForDevelopers({ id }: { id: string }): ReactNode {
  const query = `query ($userId: ID) {
  recommendations(placement: ${JSON.stringify(id)}, userId: $userId) {
    requestId
    nodes { id title }
  }
}`;
  return (
    <Card title="For your storefront" actions={<CopyButton text={query} />}>
      <pre>{query}</pre>
      <small>
        Give this to your developer, with a <Link href="/keys">key</Link> that has the scopes
        RECOMMEND and RECORD_EVENTS. Results appear here once the storefront sends each list's{" "}
        <code>requestId</code> with the clicks on it, and its orders.
      </small>
    </Card>
  );
}
