// A set's earlier definitions, and the way back to one.

import { skipToken, useQuery } from "@apollo/client/react";
import { difference } from "es-toolkit/array";
import { type ReactNode, useState } from "react";
import { pathOf } from "../address";
import { useChange } from "../api/use-change";
import { graphql } from "../generated";
import type { SavedSetFragment, SetListsQuery } from "../generated/graphql";
import { figure } from "../ui/format";
import { Card } from "../ui/page";
import { Pager, usePages } from "../ui/pager";
import { Loaded, Notice } from "../ui/states";
import { GoBack, History, type Revision } from "../versions/history";
import { Differences, type Part, PartList } from "../versions/parts";
import { type Definition, parts, Titles, tidy } from "./definition";
import { previewQuery, warningsOf } from "./set-preview";

const historyQuery = graphql(`
  query SetHistory($id: ID!, $after: String) {
    constraintSet(id: $id) {
      history(first: 5, after: $after) {
        pageInfo { ...Paging }
        edges { cursor node { version author createdAt description rule enforced includedCount excludedCount } }
      }
    }
  }
`);
const listsQuery = graphql(`
  query SetLists($id: ID!, $after: String) {
    constraintSet(id: $id) { included excluded history(first: 1, after: $after) { nodes { included excluded } } }
  }
`);
const reversion = graphql(`
  mutation RevertSet($id: ID!, $version: Int!, $expectedVersion: Int!) {
    result: revertConstraintSet(id: $id, version: $version, expectedVersion: $expectedVersion) {
      userErrors { message }
    }
  }
`);

const countedParts: Part[] = [
  ...parts,
  { label: "Items forced in", path: "includedCount", show: figure },
  { label: "Items forced out", path: "excludedCount", show: figure },
];

/** `after` is the cursor that stands just before it in the history. */
type Wanted = Definition & {
  version: number;
  includedCount: number;
  excludedCount: number;
  after?: string;
};

export function SetHistory({
  set,
  mayWrite,
}: {
  set: SavedSetFragment;
  mayWrite: boolean;
}): ReactNode {
  const pages = usePages();
  const history = useQuery(historyQuery, { variables: { id: set.id, after: pages.after } });
  const [wanted, setWanted] = useState<Wanted>();
  return (
    <Card
      title="History"
      lead="Going back saves an earlier definition, with its exceptions, as the next version."
    >
      <Loaded query={history} what="the history">
        {({ constraintSet }) =>
          constraintSet && (
            <>
              <History<Wanted & Revision>
                revisions={constraintSet.history.edges.map(({ node }, at, edges) => ({
                  ...node,
                  after: edges[at - 1]?.cursor ?? pages.after,
                }))}
                current={set.version}
                describe={(revision) => <PartList parts={countedParts} value={revision} />}
                onRevert={mayWrite ? setWanted : undefined}
              />
              <Pager pages={pages} pageInfo={constraintSet.history.pageInfo} />
            </>
          )
        }
      </Loaded>
      {wanted && <Reverting set={set} wanted={wanted} onClose={() => setWanted(undefined)} />}
    </Card>
  );
}

function Reverting({
  set,
  wanted,
  onClose,
}: {
  set: SavedSetFragment;
  wanted: Wanted;
  onClose(): void;
}): ReactNode {
  const [{ id }, { version, rule, enforced, after }] = [set, wanted];
  const lists = useQuery(listsQuery, { variables: { id, after } });
  const now = (lists.data ?? lists.previousData)?.constraintSet;
  const [then] = now?.history.nodes ?? [];
  const input = {
    rule,
    enforced,
    include: then?.included,
    exclude: then?.excluded,
    allowUnknownAttributes: true,
  };
  const preview = useQuery(previewQuery, then ? { variables: { id, input } } : skipToken);
  const revert = useChange(reversion);
  const counted = (one: Wanted | SavedSetFragment): object => ({ ...one, ...tidy(one) });
  return (
    <GoBack
      version={version}
      path={pathOf("sets", id)}
      query={lists.error ? { error: lists.error, refetch: lists.refetch } : preview}
      warningsOf={warningsOf}
      change={revert}
      onConfirm={() => revert.run({ id, version, expectedVersion: set.version })}
      onClose={onClose}
    >
      <Differences
        parts={countedParts}
        now={counted(set)}
        then={counted(wanted)}
        version={version}
      />
      {now && <ChangedExceptions now={now} />}
    </GoBack>
  );
}

function ChangedExceptions({
  now,
}: {
  now: NonNullable<SetListsQuery["constraintSet"]>;
}): ReactNode {
  const [then] = now.history.nodes;
  const changes = {
    "No longer forced in": difference(now.included, then.included),
    "No longer forced out": difference(now.excluded, then.excluded),
    "Forced in again": difference(then.included, now.included),
    "Forced out again": difference(then.excluded, now.excluded),
  };
  return Object.entries(changes).map(
    ([name, ids]) =>
      ids.length > 0 && (
        <Notice key={name} tone="warn">
          <strong>{name}:</strong> <Titles ids={ids} />
        </Notice>
      ),
  );
}
