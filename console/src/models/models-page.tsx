// The stored models, and the way to a new one.

import { useQuery } from "@apollo/client/react";
import { Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { graphql } from "../generated";
import { useMay } from "../session";
import { kindNames, moment } from "../ui/format";
import { Card, Page } from "../ui/page";
import { PagedTable, usePages } from "../ui/pager";
import { Badge, Loaded, NeedsScope } from "../ui/states";
import { ActivateButton, PreviousModelButton } from "./activation";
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

export function ModelsPage(): ReactNode {
  const pages = usePages();
  const models = useQuery(modelsQuery, { variables: { after: pages.after } });
  const [chosenId, setChosenId] = useState<string>();
  const [isTraining, setTraining] = useState(false);
  const isAdmin = useMay("ADMIN");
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
            <PreviousModelButton />
            <button type="button" className="primary" onClick={() => setTraining(true)}>
              <Plus /> Train a model
            </button>
          </>
        )
      }
    >
      <NeedsScope scope="ADMIN" to="train or activate models" />
      <Jobs />
      <Card
        title="Stored models"
        lead="The figures are on the latest events, before the model had learned them. Only those of one task compare, so the table shows them for the chosen model's task."
      >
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
                    {active ? <Badge tone="good">Active</Badge> : <ActivateButton id={id} />}
                  </td>
                </tr>
              )}
            </PagedTable>
          )}
        </Loaded>
      </Card>
      {shown && <ModelCard key={shown.id} id={shown.id} />}
      {isTraining && (
        <TrainDialog isFirst={nodes.length === 0} onClose={() => setTraining(false)} />
      )}
    </Page>
  );
}

/** A validation that names no task asked for each user's next event. */
function taskOf(validation?: { task?: string | null } | null): string | undefined {
  return validation ? taskName(validation.task ?? "next event") : undefined;
}
