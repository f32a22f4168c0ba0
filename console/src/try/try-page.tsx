// Makes a request as a storefront would, and explains the answer.

import { useQuery } from "@apollo/client/react";
import { type ReactNode, useLayoutEffect, useState } from "react";
import { Link } from "wouter";
import { choicesInAddress, pathOf, useAddress } from "../address";
import { ruleMistakeOf } from "../api/client";
import { graphql } from "../generated";
import { ModelSelect } from "../models/model-select";
import { RuleEditor } from "../rules/rule-editor";
import { CheckField, SelectField } from "../ui/form";
import { Card, Page } from "../ui/page";
import { ManyPicker } from "../ui/pickers";
import { Empty, Loaded, Notice } from "../ui/states";
import { useSettled } from "../ui/use-settled";
import { useDrafts } from "../versions/drafts";
import { KindFields, ShopperField, VariablesField } from "./asking-fields";
import { kinds } from "./kinds";
import { ResultList } from "./result-list";
import { Shopper } from "./shopper";
import { Trace } from "./trace";
import { changeTrial, pathOfTrial, takeTrialFrom, useTrial } from "./trial";
import { type ListRequest, useAsking, useList, useShopper } from "./use-list";
import { WhyNot } from "./why-not";

const placementsQuery = graphql(`
  query TrialPlacements { placements(first: 200) { nodes { id } } }
`);

export function TryPage(): ReactNode {
  const placements = useQuery(placementsQuery);
  const [choices] = useState(choicesInAddress);
  useLayoutEffect(() => takeTrialFrom(choices), [choices]);
  return (
    <Page
      title="Try it"
      lead="The list that a shopper would get right now, and why. No report counts it."
    >
      <Loaded query={placements} what="the shop">
        {(data) => <Bench placements={data.placements.nodes.map(({ id }) => id)} />}
      </Loaded>
    </Page>
  );
}

function Bench({ placements }: { placements: string[] }): ReactNode {
  const [trial, user, asking] = [useTrial(), useShopper(), useAsking()];
  const rule = useSettled(trial.rule);
  const placement = trial.placement ?? placements.find((id) => id === "home") ?? "";
  useAddress(pathOfTrial({ ...trial, user, placement }), takeTrialFrom);
  // A placement chooses its own model, and whether seen items may show.
  const models = placement ? [""] : trial.models;
  const [first, second] = models.map(
    (model): ListRequest | undefined =>
      asking.request && {
        ...asking.request,
        placement: placement || undefined,
        where: {
          ...asking.request.where,
          constraintSets: trial.sets,
          rule: rule.trim() ? rule : undefined,
        },
        options: {
          model: model || undefined,
          includeSeen: (!placement && trial.includesSeen) || undefined,
        },
      },
  );
  const lists = [useList(first), useList(second)];
  return (
    <>
      <div className="columns aside">
        <div className="stack loose">
          <Card
            title="Who"
            actions={
              user && (
                <button type="button" className="link" onClick={() => changeTrial({ user: "" })}>
                  Be a visitor
                </button>
              )
            }
          >
            <ShopperField />
            <KindFields />
            {user && <Shopper userId={user} />}
          </Card>
          <Card title="Where">
            <SelectField
              label="Placement"
              value={placement}
              onChange={(id) => changeTrial({ placement: id })}
              options={[...new Set(["", ...placements, placement])].map((id) => [id, id || "None"])}
            />
            <ManyPicker
              label="Inside the sets"
              sort="set"
              ids={trial.sets}
              onChange={(sets) => changeTrial({ sets })}
            />
            <RuleEditor
              value={trial.rule}
              onChange={(text) => changeTrial({ rule: text })}
              mistake={rule.trim() ? ruleMistakeOf(lists[0].query.error) : undefined}
            />
            {(placement || trial.rule.includes("$")) && <VariablesField />}
            {!placement && (
              <CheckField
                label="Show items that the user has seen"
                value={trial.includesSeen}
                onChange={(includesSeen) => changeTrial({ includesSeen })}
              />
            )}
          </Card>
        </div>
        <div className="stack loose">
          <Card
            title={kinds[trial.kind].name}
            actions={
              <button
                type="button"
                onClick={() =>
                  changeTrial({
                    placement: "",
                    models: models.length > 1 ? [models[0]] : [models[0], ""],
                  })
                }
              >
                {models.length > 1 ? "Show one model" : "Compare two models"}
              </button>
            }
          >
            <UnsavedNotice
              paths={[
                pathOf("placements", placement),
                ...trial.sets.map((id) => pathOf("sets", id)),
              ]}
            />
            <div className="columns">
              {models.map((model, at) => (
                <div key={at === 0 ? "first" : "second"} className="stack">
                  {(models.length > 1 || model) && (
                    <ModelSelect
                      label={at === 0 ? "Model" : "Second model"}
                      value={model}
                      onChange={(id) => changeTrial({ models: models.with(at, id) })}
                    />
                  )}
                  {asking.missing ? (
                    <Empty>{asking.missing}</Empty>
                  ) : (
                    <ResultList list={lists[at]} />
                  )}
                </div>
              ))}
            </div>
          </Card>
          {first && <WhyNot request={first} />}
        </div>
      </div>
      {first?.list === "RECOMMENDATIONS" && <Trace request={first} />}
    </>
  );
}

function UnsavedNotice({ paths }: { paths: string[] }): ReactNode {
  const drafts = useDrafts();
  return paths
    .filter((path) => path in drafts)
    .map((path) => (
      <Notice key={path} tone="warn">
        This list is as saved. Your changes to <Link href={path}>{drafts[path].title}</Link> are
        kept there, beside their own list.
      </Notice>
    ));
}
