// What a placement's lists led to, by arm.

import { useQuery } from "@apollo/client/react";
import type { ReactNode } from "react";
import { graphql } from "../generated";
import type { IntervalFragment } from "../generated/graphql";
import { figure, moment, percent } from "../ui/format";
import { Card, Table } from "../ui/page";
import { Badge, Empty, Loaded } from "../ui/states";

graphql(`
  fragment Interval on Rate { value low high }
`);
const reportQuery = graphql(`
  query PlacementResults($id: ID!) {
    placement(id: $id) {
      report {
        since clickWinner conversionWinner
        arms { arm users requests clickRate { ...Interval } conversionRate { ...Interval } }
      }
    }
  }
`);

export function Results({ id }: { id: string }): ReactNode {
  const query = useQuery(reportQuery, { variables: { id } });
  return (
    <Card title="Results">
      <Loaded query={query} what="the results">
        {({ placement }) => {
          if (!placement?.report.arms.some(({ requests }) => requests > 0))
            return (
              <Empty>
                No storefront has asked for this placement yet. Have it send each list's{" "}
                <code>requestId</code> with its clicks and purchases.
              </Empty>
            );
          const { since, arms, clickWinner, conversionWinner } = placement.report;
          return (
            <>
              <Table
                label="Arms"
                columns={[
                  "Arm",
                  "#Users",
                  "#Lists",
                  "#Lists with a click",
                  "#Lists with a conversion",
                ]}
              >
                {arms.map(({ arm, users, requests, clickRate, conversionRate }) => (
                  <tr key={arm ?? ""}>
                    <th scope="row">{arm ?? "No arm"}</th>
                    <td className="number">{figure(users)}</td>
                    <td className="number">{figure(requests)}</td>
                    <Rate rate={clickRate} isWinner={arm != null && arm === clickWinner} />
                    <Rate
                      rate={conversionRate}
                      isWinner={arm != null && arm === conversionWinner}
                    />
                  </tr>
                ))}
              </Table>
              <small>
                Since {moment(since)}, with 95% confidence intervals.{" "}
                {arms.length > 1 &&
                  "An arm is marked when it leads by more than chance explains. Decide on a day chosen beforehand: looking every day finds false winners."}
              </small>
            </>
          );
        }}
      </Loaded>
    </Card>
  );
}

function Rate({
  rate: { value, low, high },
  isWinner,
}: {
  rate: IntervalFragment;
  isWinner: boolean;
}): ReactNode {
  return (
    <td className="number">
      {isWinner && <Badge tone="good">Winner</Badge>} {percent(value)}{" "}
      <small>
        ({percent(low)} to {percent(high)})
      </small>
    </td>
  );
}
