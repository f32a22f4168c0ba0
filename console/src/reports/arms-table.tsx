// Each arm's figures, and the button that ends the experiment with it.

import type { ReactNode } from "react";
import { useChange } from "../api/use-change";
import { graphql } from "../generated";
import type { ExperimentResultsFragment, IntervalFragment } from "../generated/graphql";
import { useMay } from "../session";
import { ConfirmButton } from "../ui/confirm";
import { figure, money, percent } from "../ui/format";
import { Table } from "../ui/page";

const ending = graphql(`
  mutation EndExperiment($id: ID!, $keep: String!, $version: Int!) {
    result: endExperiment(placement: $id, keep: $keep, expectedVersion: $version) { userErrors { message } }
  }
`);

interface Running {
  id: string;
  version: number;
}

export function ArmsTable({
  report: { arms, spendingCap, verdicts },
  running,
}: {
  report: ExperimentResultsFragment;
  running?: Running;
}): ReactNode {
  const end = useChange(ending);
  const mayEnd = useMay("WRITE_CONSTRAINTS") && running !== undefined;
  const winners = verdicts.flatMap(({ winner }) => winner ?? []);
  const figures = ["Users", "Lists", "Lists with a click", "Lists with a conversion"];
  const columns = [...figures, "Revenue per user"].map((name) => `#${name}`);
  return (
    <>
      <Table label="Arms" columns={["Arm", ...columns, ...(mayEnd ? [""] : [])]}>
        {arms.map(({ arm, users, requests, clickRate, conversionRate, cappedRevenuePerUser }) => (
          <tr key={arm ?? ""}>
            <th scope="row">{arm ?? "No arm"}</th>
            <td className="number">{figure(users)}</td>
            <td className="number">{figure(requests)}</td>
            <Estimate of={clickRate} format={percent} users={users} />
            <Estimate of={conversionRate} format={percent} users={users} />
            <Estimate of={cappedRevenuePerUser} format={money} users={users} />
            {mayEnd && (
              <td className="number">
                {arm != null && (
                  <ConfirmButton
                    action="Keep"
                    subject={`the arm “${arm}”`}
                    label="Keep this arm"
                    tone={winners.includes(arm) ? "primary" : "plain"}
                    consequence={`The experiment ends, and everyone gets this arm's lists, or none if it holds users out. The results stay readable.${winners.includes(arm) ? "" : " This arm has won on no goal."}`}
                    change={end}
                    onConfirm={() => end.run({ ...running, keep: arm })}
                  />
                )}
              </td>
            )}
          </tr>
        ))}
      </Table>
      <small>
        The 95% intervals and the verdicts hold however often you look. Revenue is all that an arm's
        users spent, less returns
        {spendingCap == null
          ? "."
          : `, and one user counts for at most ${money(spendingCap)}. With no such cap it is ${arms.map(({ arm, revenuePerUser }) => `${money(revenuePerUser.value)} for “${arm}”`).join(", ")}.`}
      </small>
    </>
  );
}

function Estimate({
  of: { value, low, high },
  format,
  users,
}: {
  of: IntervalFragment;
  format(value: number): string;
  users: number;
}): ReactNode {
  if (users === 0) return <td className="number">–</td>;
  return (
    <td className="number">
      {format(value)}
      <br />
      <small>{low === high ? "too few to tell" : `${format(low)} to ${format(high)}`}</small>
    </td>
  );
}
