// A placement's earlier definitions, and the way back to one.

import { useQuery } from "@apollo/client/react";
import { type ReactNode, useState } from "react";
import { pathOf } from "../address";
import { useChange } from "../api/use-change";
import { graphql } from "../generated";
import type { PlacementVersionFragment } from "../generated/graphql";
import { useMay } from "../session";
import { Card } from "../ui/page";
import { Pager, usePages } from "../ui/pager";
import { Loaded } from "../ui/states";
import { GoBack, History } from "../versions/history";
import { Differences, PartList } from "../versions/parts";
import { type Definition, parts, tidy } from "./definition";
import { consequencesQuery, warningsOf } from "./placement-editor";

const historyQuery = graphql(`
  query PlacementHistory($id: ID!, $after: String) {
    placement(id: $id) { history(first: 5, after: $after) { pageInfo { ...Paging } nodes { ...PlacementVersion } } }
  }
`);
const reversion = graphql(`
  mutation RevertPlacement($id: ID!, $version: Int!, $expectedVersion: Int!) {
    result: revertPlacement(id: $id, version: $version, expectedVersion: $expectedVersion) { userErrors { message } }
  }
`);

interface HistoryProps {
  id: string;
  latest: PlacementVersionFragment;
}

export function PlacementHistory({ id, latest }: HistoryProps): ReactNode {
  const pages = usePages();
  const history = useQuery(historyQuery, { variables: { id, after: pages.after } });
  const [wanted, setWanted] = useState<PlacementVersionFragment>();
  const mayWrite = useMay("WRITE_CONSTRAINTS");
  return (
    <Card title="History" lead="Going back saves an earlier definition as the next version.">
      <Loaded query={history} what="the history">
        {({ placement }) =>
          placement && (
            <>
              <History<PlacementVersionFragment>
                revisions={placement.history.nodes}
                current={latest.version}
                describe={({ version, definition }) => (
                  <details>
                    <summary>What version {version} says</summary>
                    <PartList parts={parts} value={definition as Definition} />
                  </details>
                )}
                onRevert={mayWrite ? setWanted : undefined}
              />
              <Pager pages={pages} pageInfo={placement.history.pageInfo} />
            </>
          )
        }
      </Loaded>
      {wanted && (
        <Reverting id={id} latest={latest} wanted={wanted} onClose={() => setWanted(undefined)} />
      )}
    </Card>
  );
}

function Reverting({
  id,
  latest,
  wanted: { version, definition },
  onClose,
}: HistoryProps & { wanted: PlacementVersionFragment; onClose(): void }): ReactNode {
  const query = useQuery(consequencesQuery, { variables: { id, version } });
  const revert = useChange(reversion);
  return (
    <GoBack
      version={version}
      path={pathOf("placements", id)}
      query={query}
      warningsOf={warningsOf}
      change={revert}
      onConfirm={() => revert.run({ id, version, expectedVersion: latest.version })}
      onClose={onClose}
    >
      <Differences
        parts={parts}
        now={tidy(latest.definition as Definition)}
        then={tidy(definition as Definition)}
        version={version}
      />
    </GoBack>
  );
}
