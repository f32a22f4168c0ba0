// One placement, or a new one.

import { skipToken, useQuery } from "@apollo/client/react";
import { type ReactNode, useState } from "react";
import { Link, useLocation } from "wouter";
import { useChange } from "../api/use-change";
import { graphql } from "../generated";
import type { PlacementVersionFragment } from "../generated/graphql";
import { useMay } from "../session";
import { presetTrial } from "../try/trial";
import { ConfirmButton } from "../ui/form";
import { History } from "../ui/history";
import { Card, Page } from "../ui/page";
import { Pager, usePages } from "../ui/pager";
import { Empty, Loaded, Problems } from "../ui/states";
import { Definition, PlacementEditor } from "./placement-editor";
import { Results } from "./results";

graphql(`
  fragment PlacementVersion on PlacementRevision { version author createdAt definition }
`);
const placementQuery = graphql(`
  query OnePlacement($id: ID!, $after: String) {
    placement(id: $id) {
      latest: history(first: 1) { nodes { ...PlacementVersion } }
      history(first: 5, after: $after) { pageInfo { ...Paging } nodes { ...PlacementVersion } }
    }
  }
`);
const reversion = graphql(`
  mutation RevertPlacement($id: ID!, $version: Int!, $expectedVersion: Int!) {
    result: revertPlacement(id: $id, version: $version, expectedVersion: $expectedVersion) { userErrors { message } }
  }
`);
const deletion = graphql(`
  mutation DeletePlacement($id: ID!) { result: deletePlacement(id: $id) { userErrors { message } } }
`);

export function PlacementPage({ id }: { id?: string }): ReactNode {
  const pages = usePages();
  const query = useQuery(
    placementQuery,
    id === undefined ? skipToken : { variables: { id, after: pages.after } },
  );
  const [revert, remove] = [useChange(reversion), useChange(deletion)];
  const [reverts, setReverts] = useState(0);
  const [, navigate] = useLocation();
  const mayWrite = useMay("WRITE_CONSTRAINTS");
  if (id === undefined)
    return (
      <Page title="New placement">
        <PlacementEditor />
      </Page>
    );
  const goBack = async (latest: PlacementVersionFragment, version: number): Promise<unknown> =>
    (await revert.run({ id, version, expectedVersion: latest.version })) && setReverts(reverts + 1);
  return (
    <Page
      title={id}
      lead={<Link href="/placements">All placements</Link>}
      actions={
        <>
          <Link href="/try" className="button" onClick={() => presetTrial({ placement: id })}>
            Try it
          </Link>
          {mayWrite && (
            <ConfirmButton
              action="Delete"
              subject={id}
              consequence="Its history goes with it, and requests that name it will fail."
              change={remove}
              onConfirm={async () => (await remove.run({ id })) && navigate("/placements")}
            />
          )}
        </>
      }
    >
      <Loaded query={query} what="the placement">
        {({ placement }) => {
          if (!placement)
            return <Empty>There is no such placement. Choose one from the list.</Empty>;
          const [latest] = placement.latest.nodes;
          return (
            <>
              <Results id={id} />
              <PlacementEditor key={reverts} savedId={id} saved={latest} />
              <Card
                title="History"
                lead="Going back saves an earlier definition as the next version."
              >
                <Problems of={revert} />
                <History
                  revisions={placement.history.nodes}
                  current={latest.version}
                  describe={(revision) => <Definition of={revision} />}
                  onRevert={mayWrite ? (version) => goBack(latest, version) : undefined}
                />
                <Pager pages={pages} pageInfo={placement.history.pageInfo} />
              </Card>
            </>
          );
        }}
      </Loaded>
    </Page>
  );
}
