// One constraint set, or a new one.

import { skipToken, useQuery } from "@apollo/client/react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { pathOf } from "../address";
import { graphql } from "../generated";
import { useMay } from "../session";
import { TryLink } from "../try/try-link";
import { Page } from "../ui/page";
import { Loaded } from "../ui/states";
import { DeleteButton, Missing } from "../versions/deletion";
import { ForcedItems } from "./forced-items";
import { SetEditor } from "./set-editor";
import { SetHistory } from "./set-history";

graphql(`
  fragment SavedSet on ConstraintSet {
    id version description rule enforced includedCount excludedCount
    history(first: 1) { nodes { version author createdAt } }
  }
`);
const setQuery = graphql(`
  query OneSet($id: ID!) { constraintSet(id: $id) { ...SavedSet } }
`);
const deletion = graphql(`
  mutation DeleteSet($id: ID!) { result: deleteConstraintSet(id: $id) { userErrors { code message } } }
`);

export function SetPage({ id }: { id?: string }): ReactNode {
  const query = useQuery(setQuery, id === undefined ? skipToken : { variables: { id } });
  const mayWrite = [useMay("WRITE_CONSTRAINTS"), useMay("WRITE_ENFORCED")].includes(true);
  if (id === undefined)
    return (
      <Page title="New set">
        <SetEditor />
      </Page>
    );
  return (
    <Page
      title={id}
      lead={<Link href="/sets">All constraint sets</Link>}
      actions={
        <>
          <TryLink sets={[id]}>Try this set</TryLink>
          {mayWrite && <DeleteButton list="sets" id={id} mutation={deletion} />}
        </>
      }
    >
      <Loaded query={query} what="the set">
        {({ constraintSet: set }) =>
          set ? (
            <>
              <SetEditor savedId={id} saved={set} />
              <div className="columns">
                <ForcedItems set={set} mayWrite={mayWrite} />
                <SetHistory set={set} mayWrite={mayWrite} />
              </div>
            </>
          ) : (
            <Missing noun="set" path={pathOf("sets", id)}>
              <SetEditor savedId={id} />
            </Missing>
          )
        }
      </Loaded>
    </Page>
  );
}
