// One constraint set, or a new one.

import { skipToken, useQuery } from "@apollo/client/react";
import { type ReactNode, useState } from "react";
import { Link, useLocation } from "wouter";
import { useChange } from "../api/use-change";
import { graphql } from "../generated";
import type { SavedSetFragment } from "../generated/graphql";
import { useMay } from "../session";
import { presetTrial } from "../try/trial";
import { ConfirmButton } from "../ui/form";
import { Page } from "../ui/page";
import { Empty, Loaded } from "../ui/states";
import { ForcedItems } from "./forced-items";
import { SetEditor } from "./set-editor";
import { SetHistory } from "./set-history";

graphql(`
  fragment SavedSet on ConstraintSet {
    id version description rule enforced includedCount excludedCount
    included(first: 30)
    excluded(first: 30)
    history(first: 1) { nodes { version author createdAt } }
  }
`);
const setQuery = graphql(`
  query OneSet($id: ID!) { constraintSet(id: $id) { ...SavedSet } }
`);
const deletion = graphql(`
  mutation DeleteSet($id: ID!) { result: deleteConstraintSet(id: $id) { userErrors { message } } }
`);

export function SetPage({ id }: { id?: string }): ReactNode {
  const set = useQuery(setQuery, id === undefined ? skipToken : { variables: { id } });
  const remove = useChange(deletion);
  const [, navigate] = useLocation();
  const mayWrite = [useMay("WRITE_CONSTRAINTS"), useMay("WRITE_ENFORCED")].includes(true);
  if (id === undefined)
    return (
      <Page title="New set">
        <SetEditor />
      </Page>
    );
  const deleteSet = async (): Promise<unknown> => (await remove.run({ id })) && navigate("/sets");
  return (
    <Page
      title={id}
      lead={<Link href="/sets">All constraint sets</Link>}
      actions={
        <>
          <Link
            href="/try"
            className="button"
            onClick={() => presetTrial({ sets: [id], placement: "" })}
          >
            Try this set
          </Link>
          {mayWrite && (
            <ConfirmButton
              action="Delete"
              subject={id}
              consequence="Its history goes with it, and requests that name it will fail."
              change={remove}
              onConfirm={deleteSet}
            />
          )}
        </>
      }
    >
      <Loaded query={set} what="the set">
        {({ constraintSet }) =>
          constraintSet ? (
            <SavedSet set={constraintSet} mayWrite={mayWrite} />
          ) : (
            <Empty>There is no such set. Choose one from the list.</Empty>
          )
        }
      </Loaded>
    </Page>
  );
}

function SavedSet({ set, mayWrite }: { set: SavedSetFragment; mayWrite: boolean }): ReactNode {
  const [reverts, setReverts] = useState(0);
  return (
    <>
      <SetEditor key={reverts} saved={set} />
      <div className="columns">
        <ForcedItems set={set} mayWrite={mayWrite} />
        <SetHistory set={set} mayWrite={mayWrite} onReverted={() => setReverts(reverts + 1)} />
      </div>
    </>
  );
}
