// The list that a shopper would get under a placement or set that is not saved.

import { useQuery } from "@apollo/client/react";
import { type ReactNode, useState } from "react";
import { graphql } from "../generated";
import type { DraftInput } from "../generated/graphql";
import { SelectField } from "../ui/form";
import { parsedJson } from "../ui/json";
import { Card } from "../ui/page";
import { Picker } from "../ui/pickers";
import { useSettled } from "../ui/use-settled";
import { ResultList } from "./result-list";
import { useTrial } from "./trial";

const someoneQuery = graphql(`
  query Someone { users(first: 1) { nodes { id } } }
`);

interface DraftListProps {
  placement?: string;
  sets?: string[];
  arms?: string[];
  draft: DraftInput;
}

export function DraftList({ placement, sets, arms = [], draft }: DraftListProps): ReactNode {
  const [trial, change] = useTrial();
  const [chosenArm, setArm] = useState("");
  const someone = useQuery(someoneQuery).data?.users.nodes[0]?.id;
  const userId = trial.userId ?? someone;
  const arm = arms.includes(chosenArm) ? chosenArm : "";
  const asked = { placement, sets, draft: { ...draft, arm: arm || undefined } };
  const settled: typeof asked = JSON.parse(useSettled(JSON.stringify(asked)));
  return (
    <Card title="Its list" lead="With your changes, before they are saved. No report counts it.">
      <div className="fields">
        <Picker
          label="For the user"
          sort="user"
          value={userId ?? ""}
          onPick={({ id }) => change({ userId: id })}
        />
        {arms.length > 0 && (
          <SelectField
            label="In the arm"
            value={arm}
            onChange={setArm}
            options={[["", "Their own"], ...arms.map((name): [string, string] => [name, name])]}
          />
        )}
      </div>
      <ResultList
        model=""
        request={{
          userId,
          recentItemIds: [],
          placement: settled.placement,
          where: { constraintSets: settled.sets, variables: parsedJson(trial.variables) },
          draft: settled.draft,
        }}
      />
    </Card>
  );
}
