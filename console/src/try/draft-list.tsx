// A shopper's list under a placement or a set: as it is saved, and as it would be with the draft.

import { type ReactNode, useState } from "react";
import type { DraftInput, TrialEdgeFragment } from "../generated/graphql";
import { SelectField } from "../ui/form";
import { some } from "../ui/format";
import { Card } from "../ui/page";
import { Badge, Empty } from "../ui/states";
import { useSettled } from "../ui/use-settled";
import { KindFields, ShopperField, VariablesField } from "./asking-fields";
import { ResultList } from "./result-list";
import { type List, type ListRequest, useAsking, useList } from "./use-list";

/** What one of the two lists is asked with. */
export interface Side {
  placement?: string;
  sets?: string[];
  arms?: string[];
  draft?: DraftInput;
}

interface DraftListProps {
  /** Missing for a new one. */
  saved?: Side;
  /** Missing if nothing has changed. A text says why there is no list. */
  drafted?: Side | string;
  hasVariables?: boolean;
}

export function DraftList({ saved, hasVariables, ...typed }: DraftListProps): ReactNode {
  const { drafted }: typeof typed = JSON.parse(useSettled(JSON.stringify(typed)));
  const { request, missing } = useAsking();
  const [arm, setArm] = useState("");
  const side = typeof drafted === "object" ? drafted : undefined;
  const arms = [...new Set([saved, side].flatMap((one) => one?.arms ?? []))];
  const requestFor = (one?: Side): ListRequest | undefined =>
    request &&
    one && {
      ...request,
      placement: one.placement,
      where: { ...request.where, constraintSets: one.sets },
      draft: { ...one.draft, arm: one.arms?.includes(arm) ? arm : undefined },
    };
  const [before, after] = [useList(requestFor(saved)), useList(requestFor(side))];
  const isComparing = saved && side;
  return (
    <Card title="Its list" lead="What this shopper would get. No report counts it.">
      <div className="fields">
        <ShopperField />
        <KindFields />
        {arms.length > 0 && (
          <SelectField
            label="In the arm"
            value={arms.includes(arm) ? arm : ""}
            onChange={setArm}
            options={[["", "Their own"], ...arms.map((name): [string, string] => [name, name])]}
          />
        )}
        {hasVariables && <VariablesField />}
      </div>
      {missing ? (
        <Empty>{missing}</Empty>
      ) : (
        <>
          {isComparing && before.page && after.page && <output>{summaryOf(before, after)}</output>}
          <div className="columns">
            {saved && (
              <div className="stack tight">
                <h3>As saved</h3>
                <ResultList
                  list={before}
                  label="As saved"
                  markOf={
                    isComparing &&
                    ((edge) => after.page && !rankIn(after, edge) && <Badge tone="bad">Out</Badge>)
                  }
                />
              </div>
            )}
            {drafted && (
              <div className="stack tight">
                <h3>With your changes</h3>
                {side ? (
                  <ResultList
                    list={after}
                    label="With your changes"
                    markOf={
                      isComparing &&
                      ((edge) => before.page && <Move from={rankIn(before, edge)} to={edge.rank} />)
                    }
                  />
                ) : (
                  <Empty>{String(drafted)}</Empty>
                )}
              </div>
            )}
          </div>
        </>
      )}
    </Card>
  );
}

function rankIn({ page }: List, { node }: TrialEdgeFragment): number | undefined {
  return page?.edges.find((edge) => edge.node.id === node.id)?.rank;
}

function Move({ from, to }: { from?: number; to: number }): ReactNode {
  if (from === undefined) return <Badge tone="good">New</Badge>;
  return from !== to && <Badge>{from > to ? `Up ${from - to}` : `Down ${to - from}`}</Badge>;
}

function summaryOf(before: List, after: List): string {
  const [was, is] = [before.page?.edges ?? [], after.page?.edges ?? []];
  const entering = is.filter((edge) => !rankIn(before, edge)).length;
  const leaving = was.filter((edge) => !rankIn(after, edge)).length;
  const moved = is.filter((edge) => rankIn(before, edge) !== edge.rank).length - entering;
  if (entering + leaving + moved === 0) return "Nothing changes for this shopper.";
  return `${some(entering, "item")} new, ${leaving} out, ${moved} moved.`;
}
