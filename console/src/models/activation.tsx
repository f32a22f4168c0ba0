// The buttons that make a model the active one.

import { useQuery } from "@apollo/client/react";
import type { ReactNode } from "react";
import { useChange } from "../api/use-change";
import { graphql } from "../generated";
import { useMay } from "../session";
import { ConfirmButton } from "../ui/confirm";
import { kindNames, moment } from "../ui/format";
import { Problems } from "../ui/states";

const activation = graphql(`
  mutation ActivateModel($id: ID!) { result: activateModel(id: $id) { userErrors { message } } }
`);
const activationsQuery = graphql(`
  query Activations { models(first: 200) { nodes { id kind active createdAt activatedAt } } }
`);

export function ActivateButton({ id }: { id: string }): ReactNode {
  const activate = useChange(activation);
  if (!useMay("ADMIN")) return null;
  return (
    <>
      <button type="button" aria-busy={activate.isRunning} onClick={() => activate.run({ id })}>
        {activate.isRunning ? "Loading it on every server…" : "Activate"}
      </button>
      <Problems of={activate} />
    </>
  );
}

/** It names its model, so that a repeat does not go back once more. */
export function PreviousModelButton(): ReactNode {
  const activate = useChange(activation);
  const models = useQuery(activationsQuery).data?.models.nodes ?? [];
  const [previous] = models
    .filter(({ active, activatedAt }) => activatedAt && !active)
    .sort((a, b) => Date.parse(b.activatedAt as string) - Date.parse(a.activatedAt as string));
  return (
    previous && (
      <ConfirmButton
        key={previous.id}
        action="Go back"
        subject="to the previous model"
        label="Go back to the previous model"
        tone="plain"
        consequence={`Requests then use the ${kindNames[previous.kind]} model of ${moment(previous.createdAt)}.`}
        change={activate}
        onConfirm={() => activate.run({ id: previous.id })}
      />
    )
  );
}
