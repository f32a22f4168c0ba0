// A set's earlier definitions, and the way back to one.

import { useQuery } from "@apollo/client/react";
import type { ReactNode } from "react";
import { useChange } from "../api/use-change";
import { graphql } from "../generated";
import type { SavedSetFragment } from "../generated/graphql";
import { History } from "../ui/history";
import { Card } from "../ui/page";
import { Pager, usePages } from "../ui/pager";
import { Loaded, Problems } from "../ui/states";

const historyQuery = graphql(`
  query SetHistory($id: ID!, $after: String) {
    constraintSet(id: $id) {
      history(first: 5, after: $after) {
        pageInfo { ...Paging }
        nodes { version author createdAt rule enforced }
      }
    }
  }
`);
const reversion = graphql(`
  mutation RevertSet($id: ID!, $version: Int!, $expectedVersion: Int!) {
    result: revertConstraintSet(id: $id, version: $version, expectedVersion: $expectedVersion) {
      userErrors { message }
    }
  }
`);

export function SetHistory({
  set,
  mayWrite,
  onReverted,
}: {
  set: SavedSetFragment;
  mayWrite: boolean;
  onReverted(): void;
}): ReactNode {
  const pages = usePages();
  const history = useQuery(historyQuery, { variables: { id: set.id, after: pages.after } });
  const revert = useChange(reversion);
  const goBack = async (version: number): Promise<unknown> =>
    (await revert.run({ id: set.id, version, expectedVersion: set.version })) && onReverted();
  return (
    <Card title="History" lead="Going back saves an earlier definition as the next version.">
      <Problems of={revert} />
      <Loaded query={history} what="the history">
        {({ constraintSet }) =>
          constraintSet && (
            <>
              <History
                revisions={constraintSet.history.nodes}
                current={set.version}
                describe={({ rule, enforced }) => (
                  <span>
                    <code>{rule ?? "No rule"}</code> {enforced && <small>enforced</small>}
                  </span>
                )}
                onRevert={mayWrite ? goBack : undefined}
              />
              <Pager pages={pages} pageInfo={constraintSet.history.pageInfo} />
            </>
          )
        }
      </Loaded>
    </Card>
  );
}
