// Turns the scheduled training on and off.

import { useQuery } from "@apollo/client/react";
import type { ReactNode } from "react";
import { useChange } from "../api/use-change";
import { graphql } from "../generated";
import { useMay } from "../session";
import { ConfirmButton } from "../ui/confirm";
import { moment } from "../ui/format";
import { Problems } from "../ui/states";

const scheduleQuery = graphql(`
  query Schedule { trainingSchedule { nextRunAt } }
`);
const scheduling = graphql(`
  mutation SetSchedule($input: TrainingScheduleInput) { result: setTrainingSchedule(input: $input) { userErrors { message } } }
`);

export function Nightly(): ReactNode {
  const { data } = useQuery(scheduleQuery);
  const [change, isAdmin] = [useChange(scheduling), useMay("ADMIN")];
  if (!data) return null;
  const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
  return data.trainingSchedule ? (
    <div className="row">
      The next scheduled training starts on {moment(data.trainingSchedule.nextRunAt)}.
      {isAdmin && (
        <ConfirmButton
          action="Stop"
          subject="the scheduled trainings"
          tone="plain"
          consequence="Their time and settings are not kept. The active model stays."
          change={change}
          onConfirm={() => change.run({ input: null })}
        />
      )}
    </div>
  ) : (
    isAdmin && (
      <div className="row">
        <button
          type="button"
          onClick={() => change.run({ input: { cron: "0 3 * * *", timeZone } })}
        >
          Train every night at 3:00
        </button>
        <Problems of={change} />
      </div>
    )
  );
}
