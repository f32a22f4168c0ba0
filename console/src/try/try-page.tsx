// Makes a request as a storefront would, and explains the answer.

import { useQuery } from "@apollo/client/react";
import { type ReactNode, useState } from "react";
import { graphql } from "../generated";
import type { TrialChoicesQuery } from "../generated/graphql";
import { ModelSelect } from "../models/model-select";
import { RuleEditor } from "../rules/rule-editor";
import { SelectField, TextField } from "../ui/form";
import { parsedJson } from "../ui/json";
import { Card, Page } from "../ui/page";
import { ManyPicker, Picker, SetsPicker } from "../ui/pickers";
import { Loaded } from "../ui/states";
import { useSettled } from "../ui/use-settled";
import { ResultList } from "./result-list";
import { Shopper } from "./shopper";
import { Trace } from "./trace";
import { type ListRequest, useTrial } from "./trial";
import { WhyNot } from "./why-not";

const choicesQuery = graphql(`
  query TrialChoices {
    users(first: 1) { nodes { id } }
    placements(first: 200) { nodes { id } }
  }
`);

export function TryPage(): ReactNode {
  const choices = useQuery(choicesQuery);
  return (
    <Page
      title="Try it"
      lead="The list that a shopper would get right now, and why. No report counts it."
    >
      <Loaded query={choices} what="the shop">
        {(data) => <Bench {...data} />}
      </Loaded>
    </Page>
  );
}

function Bench({ users, placements }: TrialChoicesQuery): ReactNode {
  const [trial, change] = useTrial();
  const [error, setError] = useState<unknown>();
  const [rule, variablesText] = [useSettled(trial.rule), useSettled(trial.variables)];
  const variables = parsedJson(variablesText);
  const userId = trial.userId === undefined ? users.nodes[0]?.id : trial.userId;
  const placement = trial.placement ?? placements.nodes.find(({ id }) => id === "home")?.id ?? "";
  const request: ListRequest = {
    userId,
    recentItemIds: trial.recentItems.map(({ id }) => id),
    placement: placement || undefined,
    where: { constraintSets: trial.sets, rule: rule.trim() ? rule : undefined, variables },
  };
  const isComparing = trial.models.length > 1;
  return (
    <>
      <div className="columns aside">
        <div className="stack loose">
          <Card
            title="Who"
            actions={
              userId && (
                <button type="button" className="link" onClick={() => change({ userId: null })}>
                  Be a visitor
                </button>
              )
            }
          >
            <Picker
              label="User"
              sort="user"
              value={userId ?? ""}
              onPick={({ id }) => change({ userId: id })}
            />
            <ManyPicker
              label="Just looked at"
              sort="item"
              choices={trial.recentItems}
              onChange={(recentItems) => change({ recentItems })}
            />
            {userId && <Shopper userId={userId} />}
          </Card>
          <Card title="Where">
            <SelectField
              label="Placement"
              value={placement}
              onChange={(id) => change({ placement: id })}
              options={[
                ["", "None"],
                ...placements.nodes.map(({ id }): [string, string] => [id, id]),
              ]}
            />
            <SetsPicker ids={trial.sets} onChange={(sets) => change({ sets })} />
            <RuleEditor
              value={trial.rule}
              onChange={(text) => change({ rule: text })}
              error={rule.trim() ? error : undefined}
            />
            {(placement || trial.rule.includes("$")) && (
              <TextField
                label="Variables"
                placeholder='{"market": "de"}'
                value={trial.variables}
                onChange={(text) => change({ variables: text })}
                hint={
                  variablesText.trim() && variables === undefined
                    ? "This is not JSON yet. Put names and texts in double quotes."
                    : "For the $names in a rule."
                }
              />
            )}
          </Card>
        </div>
        <div className="stack loose">
          <Card
            title="Recommendations"
            actions={
              <button
                type="button"
                onClick={() =>
                  change({ models: isComparing ? trial.models.slice(0, 1) : [...trial.models, ""] })
                }
              >
                {isComparing ? "Show one model" : "Compare two models"}
              </button>
            }
          >
            <div className="columns">
              {trial.models.map((model, at) => (
                <div key={at === 0 ? "first" : "second"} className="stack">
                  {(isComparing || model) && (
                    <ModelSelect
                      label={at === 0 ? "Model" : "Second model"}
                      value={model}
                      onChange={(id) => change({ models: trial.models.with(at, id) })}
                    />
                  )}
                  <ResultList
                    request={request}
                    model={model}
                    onOutcome={at === 0 ? setError : undefined}
                  />
                </div>
              ))}
            </div>
          </Card>
          <WhyNot request={request} model={trial.models[0]} />
        </div>
      </div>
      <Trace request={request} model={trial.models[0]} />
    </>
  );
}
