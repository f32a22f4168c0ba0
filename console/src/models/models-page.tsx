// The stored models, and the way to a new one.

import { useQuery } from "@apollo/client/react";
import { Plus, Undo2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useChange } from "../api/use-change";
import { graphql } from "../generated";
import { useMay } from "../session";
import { kindNames, moment } from "../ui/format";
import { Card, Page } from "../ui/page";
import { PagedTable, usePages } from "../ui/pager";
import { Badge, Loaded, NeedsScope, Notice, Problems } from "../ui/states";
import { Jobs } from "./jobs";
import { ModelCard } from "./model-card";
import { taskName } from "./task-table";
import { TrainDialog } from "./train-dialog";

const modelsQuery = graphql(`
  query Models($after: String) {
    models(first: 10, after: $after) {
      pageInfo { ...Paging }
      nodes { id kind active createdAt validation { task model { recall ndcg } popularity { recall } } }
    }
  }
`);
const activation = graphql(`
  mutation ActivateModel($id: ID!) { result: activateModel(id: $id) { userErrors { message } } }
`);
const goingBack = graphql(`
  mutation ActivatePreviousModel { result: activatePreviousModel { userErrors { message } } }
`);

export function ModelsPage(): ReactNode {
  const pages = usePages();
  const models = useQuery(modelsQuery, { variables: { after: pages.after } });
  const [activate, goBack] = [useChange(activation), useChange(goingBack)];
  const [chosenId, setChosenId] = useState<string>();
  const [isTraining, setTraining] = useState(false);
  const isAdmin = useMay("ADMIN");
  const isSwitching = activate.isRunning || goBack.isRunning;
  const nodes = (models.data ?? models.previousData)?.models.nodes ?? [];
  const shown =
    nodes.find(({ id }) => id === chosenId) ?? nodes.find(({ active }) => active) ?? nodes[0];
  const shownTask = taskOf(
    shown?.validation ?? nodes.find(({ validation }) => validation)?.validation,
  );
  return (
    <Page
      title="Models"
      lead="A model learns from all stored events. New items need no training."
      actions={
        isAdmin && (
          <>
            <button
              type="button"
              disabled={isSwitching || nodes.length < 2}
              onClick={() => goBack.run({})}
            >
              <Undo2 /> Go back to the previous model
            </button>
            <button type="button" className="primary" onClick={() => setTraining(true)}>
              <Plus /> Train a model
            </button>
          </>
        )
      }
    >
      <NeedsScope scope="ADMIN" to="train or activate models" />
      <Jobs onEnd={() => models.refetch().catch(() => {})} />
      <Card
        title="Stored models"
        lead="The figures are on the latest events, before the model had learned them. Only those of one task compare, so the table shows them for the chosen model's task."
      >
        {isSwitching && (
          <Notice tone="plain">
            Every server is loading the model. Requests go on with the old one meanwhile.
          </Notice>
        )}
        <Problems of={activate} />
        <Problems of={goBack} />
        <Loaded query={models} what="the models">
          {({ models }) => (
            <PagedTable
              label="Model list"
              columns={["Model", "Trained", "Task", "#Recall@10", "#By popularity", "#NDCG@10", ""]}
              pages={pages}
              connection={models}
              empty="There is no model yet, so lists come from the live counts. Choose Train a model."
            >
              {({ id, kind, active, createdAt, validation }) => (
                <tr key={id} aria-current={id === shown.id}>
                  <td>
                    <button type="button" className="link title" onClick={() => setChosenId(id)}>
                      {kindNames[kind]}
                    </button>{" "}
                    <small>{id}</small>
                  </td>
                  <td>{moment(createdAt)}</td>
                  <td>{taskOf(validation) ?? "–"}</td>
                  {validation && taskOf(validation) !== shownTask ? (
                    <td className="number" colSpan={3}>
                      <small>Choose it to see its figures</small>
                    </td>
                  ) : (
                    <>
                      <td className="number">{validation?.model.recall.toFixed(3) ?? "–"}</td>
                      <td className="number">{validation?.popularity.recall.toFixed(3) ?? "–"}</td>
                      <td className="number">{validation?.model.ndcg.toFixed(3) ?? "–"}</td>
                    </>
                  )}
                  <td className="number">
                    {active ? (
                      <Badge tone="good">Active</Badge>
                    ) : (
                      isAdmin && (
                        <button
                          type="button"
                          disabled={isSwitching}
                          onClick={() => activate.run({ id })}
                        >
                          Activate
                        </button>
                      )
                    )}
                  </td>
                </tr>
              )}
            </PagedTable>
          )}
        </Loaded>
      </Card>
      {shown && <ModelCard key={shown.id} id={shown.id} />}
      {isTraining && <TrainDialog onClose={() => setTraining(false)} />}
    </Page>
  );
}

/** A validation that names no task asked for each user's next event. */
function taskOf(validation?: { task?: string | null } | null): string | undefined {
  return validation ? taskName(validation.task ?? "next event") : undefined;
}
