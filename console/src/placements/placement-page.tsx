// One placement, or a new one.

import { skipToken, useApolloClient, useQuery } from "@apollo/client/react";
import { type ReactNode, useState } from "react";
import { Link, useLocation } from "wouter";
import { messageOf } from "../api/client";
import { useChange } from "../api/use-change";
import { graphql } from "../generated";
import type { PlacementVersionFragment } from "../generated/graphql";
import { EarningsCard } from "../reports/earnings";
import { Experiments } from "../reports/experiments";
import { useMay } from "../session";
import { presetTrial } from "../try/trial";
import { ConfirmButton } from "../ui/form";
import { History } from "../ui/history";
import { Card, Dialog, Page } from "../ui/page";
import { Pager, usePages } from "../ui/pager";
import { Empty, Loaded, Problems } from "../ui/states";
import { Definition, PlacementEditor } from "./placement-editor";
import { consequencesQuery } from "./use-consequences";

graphql(`
  fragment PlacementVersion on PlacementRevision { version author createdAt definition }
`);
const placementQuery = graphql(`
  query OnePlacement($id: ID!, $after: String) {
    placement(id: $id) {
      experiments(first: 20) { ...ExperimentSpan }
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
  const [doubt, setDoubt] = useState<{ version: number; warnings: string[] }>();
  const client = useApolloClient();
  const [, navigate] = useLocation();
  const mayWrite = useMay("WRITE_CONSTRAINTS");
  if (id === undefined)
    return (
      <Page title="New placement">
        <PlacementEditor />
      </Page>
    );
  const goBack = async (latest: PlacementVersionFragment, version: number): Promise<void> => {
    setDoubt(undefined);
    if (await revert.run({ id, version, expectedVersion: latest.version })) setReverts(reverts + 1);
  };
  const askFirst = async (latest: PlacementVersionFragment, version: number): Promise<void> => {
    const warnings = await client
      .query({ query: consequencesQuery, variables: { id, version } })
      .then(({ data }) => data?.preview.warnings ?? [])
      .catch((error) => [`What this would change could not be checked. ${messageOf(error)}`]);
    if (warnings.length > 0) setDoubt({ version, warnings });
    else await goBack(latest, version);
  };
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
              {placement.experiments.length > 0 && (
                <Experiments
                  placement={{ id, version: latest.version }}
                  experiments={placement.experiments}
                  onEnded={() => setReverts(reverts + 1)}
                />
              )}
              <EarningsCard placement={id} />
              <PlacementEditor key={reverts} savedId={id} saved={latest} />
              <Card
                title="History"
                lead="Going back saves an earlier definition as the next version."
              >
                <Problems of={revert} />
                {doubt && (
                  <Dialog
                    title={`Go back to version ${doubt.version}?`}
                    onClose={() => setDoubt(undefined)}
                  >
                    <p>{doubt.warnings.join(" ")}</p>
                    <div className="row end">
                      <button
                        type="button"
                        className="danger"
                        onClick={() => goBack(latest, doubt.version)}
                      >
                        Go back anyway
                      </button>
                    </div>
                  </Dialog>
                )}
                <History
                  revisions={placement.history.nodes}
                  current={latest.version}
                  describe={(revision) => <Definition of={revision} />}
                  onRevert={mayWrite ? (version) => askFirst(latest, version) : undefined}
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
