// How one model's training went.

import { useQuery } from "@apollo/client/react";
import { type ReactNode, useState } from "react";
import { useChange, useIdempotencyKey } from "../api/use-change";
import { graphql } from "../generated";
import { useMay } from "../session";
import { ConfirmButton } from "../ui/confirm";
import { percent, some, valueText } from "../ui/format";
import { LineChart } from "../ui/line-chart";
import { Card } from "../ui/page";
import { Chips } from "../ui/pickers";
import { Loaded, Notice, Problems, Warnings } from "../ui/states";
import { TaskTable } from "./task-table";

const modelQuery = graphql(`
  query OneModel($id: ID!) {
    model(id: $id) {
      settings warnings codeUse collisions
      lossCurve { epoch loss validation }
      validation { tasks { ...ShownTask } }
    }
  }
`);
const deletion = graphql(`
  mutation DeleteModel($id: ID!) { result: deleteModel(id: $id) { userErrors { code message } } }
`);
const comparison = graphql(`
  mutation CompareModel($id: ID!, $idempotencyKey: String!) {
    result: evaluateModels(input: { models: [], storedModels: [$id], protocol: REPLAY, sample: 1000 }, idempotencyKey: $idempotencyKey) {
      userErrors { message }
    }
  }
`);

export function ModelCard({ id }: { id: string }): ReactNode {
  const query = useQuery(modelQuery, { variables: { id } });
  const remove = useChange(deletion, { removes: true });
  const [compare, idempotencyKey] = [useChange(comparison), useIdempotencyKey()];
  const [isCompared, setCompared] = useState(false);
  const isAdmin = useMay("ADMIN");
  return (
    <Card
      title={id}
      actions={
        isAdmin && (
          <>
            <button
              type="button"
              aria-busy={compare.isRunning}
              onClick={async () => setCompared(Boolean(await compare.run({ id, idempotencyKey })))}
            >
              Compare with the baselines
            </button>
            <ConfirmButton
              action="Delete"
              subject={id}
              consequence="You cannot go back to it afterwards."
              change={remove}
              onConfirm={() => remove.run({ id })}
            />
          </>
        )
      }
    >
      <Problems of={compare} />
      {isCompared && (
        <Notice tone="plain">
          The comparison is under Jobs. It uses the orders since this model's training.
        </Notice>
      )}
      <Loaded query={query} what="the model">
        {({ model }) => {
          if (!model) return null;
          const checks = model.lossCurve.filter(({ validation }) => validation != null);
          return (
            <>
              <Warnings of={model.warnings} />
              {model.validation?.tasks && <TaskTable tasks={model.validation.tasks} />}
              <div className="grid">
                {model.lossCurve.length > 0 && (
                  <LineChart
                    title="Loss"
                    unit="pass"
                    lines={[
                      {
                        name: "Loss",
                        points: model.lossCurve.map(({ epoch, loss }) => [epoch, loss]),
                      },
                    ]}
                  />
                )}
                {checks.length > 0 && (
                  <LineChart
                    title="Validation"
                    unit="pass"
                    lines={[
                      {
                        name: "Validation",
                        points: checks.map(({ epoch, validation }) => [epoch, validation]),
                      },
                    ]}
                  />
                )}
                {model.codeUse && (
                  <div className="stack tight">
                    <h3>Codes in use</h3>
                    {[...model.codeUse.entries()].map(([level, share]) => (
                      <label key={level} className="field">
                        Level {level + 1}: {percent(share, 0)} <progress value={share} />
                      </label>
                    ))}
                    <small>
                      {some(model.collisions ?? 0, "item")} first got the codes of another. All stay
                      reachable.
                    </small>
                  </div>
                )}
              </div>
              <details>
                <summary>Settings</summary>
                <Chips
                  choices={Object.entries(model.settings as object).map(([name, value]) => ({
                    id: `${name}=${valueText(value)}`,
                  }))}
                />
              </details>
            </>
          );
        }}
      </Loaded>
    </Card>
  );
}
