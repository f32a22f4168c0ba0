// Queues a training, or a comparison with the baselines.

import { skipToken, useQuery } from "@apollo/client/react";
import { type ReactNode, useState } from "react";
import { useChange, useIdempotencyKey } from "../api/use-change";
import { inStaffWords } from "../api/words";
import { graphql } from "../generated";
import type { EvaluationInput, ModelKind } from "../generated/graphql";
import { Dialog } from "../ui/dialog";
import { CheckField, Form, SelectField, TextField } from "../ui/form";
import { kindNames } from "../ui/format";
import { Loaded, Problems } from "../ui/states";

const settingsQuery = graphql(`
  query ModelSettings($kind: ModelKind!) { modelSettings(kind: $kind) { name meaning expected usual } }
`);
const training = graphql(`
  mutation TrainModel($input: TrainModelInput!, $idempotencyKey: String!) { result: trainModel(input: $input, idempotencyKey: $idempotencyKey) { userErrors { message } } }
`);
const evaluation = graphql(`
  mutation Evaluate($input: EvaluationInput!, $idempotencyKey: String!) { result: evaluateModels(input: $input, idempotencyKey: $idempotencyKey) { userErrors { message } } }
`);

const advice: Partial<Record<ModelKind, string>> = {
  GENERATIVE: "The best choice for most shops, and for new items.",
  NOVA_BERT: "Reads ratings and event types too.",
  DIFFREC: "For shops where taste matters more than order.",
  GPT4REC: "Also says in words what a user is after. It needs titles.",
};

type Comparison = keyof typeof comparisons;

const comparisons = {
  REPLAY: {
    name: "Replaying the latest orders",
    hint: "Asks for the next order, the rest of a cart and more, beside plain rules.",
    input: { protocol: "REPLAY", sample: 1_000 },
  },
  LEAVE_ONE_OUT: {
    name: "Each user's last event",
    hint: "For events that are not orders, such as views and ratings.",
    input: {
      protocol: "LEAVE_ONE_OUT",
      sample: 5_000,
      decodings: [{ name: "", options: {} }],
    },
  },
} satisfies Record<string, { name: string; hint: string; input: EvaluationInput }>;

export function TrainDialog({
  isFirst,
  onClose,
}: {
  isFirst: boolean;
  onClose(): void;
}): ReactNode {
  const [kind, setKind] = useState<ModelKind>("GENERATIVE");
  const [typed, setTyped] = useState<Record<string, string>>({});
  const [activate, setActivate] = useState(isFirst);
  const [comparison, setComparison] = useState<Comparison>("REPLAY");
  const [showsSettings, setShowsSettings] = useState(false);
  const known = useQuery(settingsQuery, showsSettings ? { variables: { kind } } : skipToken);
  const [train, evaluate] = [useChange(training), useChange(evaluation)];
  const settings = Object.fromEntries(
    Object.entries(typed)
      .filter(([, text]) => text.trim())
      // No list of sizes starts with 0, so that comma is a decimal one.
      .map(([name, text]) => [name, text.trim().replace(/^0,(?=\d+$)/, "0.")]),
  );
  const idempotencyKey = useIdempotencyKey();
  return (
    <Dialog title="Train a model" onClose={onClose}>
      <Form
        onSubmit={async () =>
          (await train.run({ input: { kind, settings, activate }, idempotencyKey })) && onClose()
        }
      >
        <SelectField
          label="Kind"
          hint={advice[kind]}
          value={kind}
          options={(Object.keys(advice) as ModelKind[]).map((each) => [each, kindNames[each]])}
          onChange={(next) => {
            setKind(next);
            setTyped({});
          }}
        />
        <CheckField
          label="Activate it when it is ready"
          hint="Otherwise you can first compare it under Try it."
          value={activate}
          onChange={setActivate}
        />
        <SelectField
          label="If you only try them, do it by"
          hint={comparisons[comparison].hint}
          value={comparison}
          options={(Object.keys(comparisons) as Comparison[]).map((each) => [
            each,
            comparisons[each].name,
          ])}
          onChange={(next) => setComparison(next)}
        />
        <details onToggle={({ currentTarget }) => setShowsSettings(currentTarget.open)}>
          <summary>Settings</summary>
          {showsSettings && (
            <Loaded query={known} what="the settings">
              {({ modelSettings }) => (
                <div className="columns">
                  {modelSettings.map(({ name, meaning, expected, usual }) => (
                    <TextField
                      key={name}
                      label={name}
                      hint={inStaffWords(`${meaning} Takes ${expected}.`).text}
                      placeholder={usual}
                      value={typed[name] ?? ""}
                      onChange={(text) => setTyped({ ...typed, [name]: text })}
                    />
                  ))}
                </div>
              )}
            </Loaded>
          )}
        </details>
        <Problems of={train} />
        <Problems of={evaluate} />
        <div className="row end">
          <button
            type="button"
            aria-busy={evaluate.isRunning}
            onClick={async () =>
              (await evaluate.run({
                input: {
                  ...comparisons[comparison].input,
                  models: [{ kind, name: "a fresh training", settings }],
                },
                idempotencyKey,
              })) && onClose()
            }
          >
            Only try these settings against the baselines
          </button>
          <button type="submit" className="primary" aria-busy={train.isRunning}>
            Train
          </button>
        </div>
      </Form>
    </Dialog>
  );
}
