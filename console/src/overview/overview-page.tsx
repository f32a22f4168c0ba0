// The shop's earnings, its traffic, its size, and what to do next.

import { useQuery } from "@apollo/client/react";
import { type ReactNode, useState } from "react";
import { graphql } from "../generated";
import type { StatusQuery, TrafficQuery } from "../generated/graphql";
import { EarningsCard } from "../reports/earnings";
import { SelectField } from "../ui/form";
import { figure, kindNames, moment, percent } from "../ui/format";
import { type Line, LineChart } from "../ui/line-chart";
import { Card, Page, Stats, Table } from "../ui/page";
import { Empty, Loaded, Notice } from "../ui/states";
import { NextSteps } from "./advice";

const statusQuery = graphql(`
  query Status {
    status {
      items users events constraintSets blocks unknownEventTypes
      activeModel { kind }
      processes { host serves runsJobs seenAt }
    }
  }
`);
const trafficQuery = graphql(`
  query Traffic($hours: Int!) {
    traffic(hours: $hours) {
      total { lists medianMs p99Ms fill popularShare }
      steps { start lists medianMs p99Ms fill popularShare }
    }
  }
`);

const periods: [string, string][] = [
  ["1", "Last hour"],
  ["24", "Last day"],
  ["168", "Last week"],
  ["720", "Last 30 days"],
];

export function OverviewPage(): ReactNode {
  const [hours, setHours] = useState("1");
  // Seldom, since it counts every event.
  const status = useQuery(statusQuery, { pollInterval: 60_000 });
  const traffic = useQuery(trafficQuery, {
    variables: { hours: Number(hours) },
    pollInterval: 10_000,
  });
  return (
    <Page title="Overview" lead="What all servers of this shop are doing.">
      <NextSteps />
      {status.data && <UnknownTypes status={status.data.status} />}
      <EarningsCard />
      <Card
        title="Traffic"
        actions={<SelectField label="Period" value={hours} onChange={setHours} options={periods} />}
      >
        <Loaded query={traffic} what="the traffic">
          {(data) => <Traffic {...data} />}
        </Loaded>
      </Card>
      <Card title="Shop">
        <Loaded query={status} what="the counts">
          {(data) => <Shop {...data} />}
        </Loaded>
      </Card>
    </Page>
  );
}

function UnknownTypes({ status: { unknownEventTypes } }: StatusQuery): ReactNode {
  if (unknownEventTypes.length === 0) return null;
  return (
    <Notice tone="warn">
      These types of event are unknown, and count as views:{" "}
      {unknownEventTypes.map((type) => `“${type}”`).join(", ")}. If one means something else, such
      as a purchase, ask a developer to define it.
    </Notice>
  );
}

function Traffic({ traffic: { total, steps } }: TrafficQuery): ReactNode {
  if (total.lists === 0)
    return (
      <Empty>
        No lists were asked for in this period. They are counted here once a storefront asks for
        them.
      </Empty>
    );
  const line = (name: string, key: keyof typeof total): Line => ({
    name,
    points: steps.map((step) => [Date.parse(step.start), step[key]]),
  });
  const inMs = (value?: number | null): string => `${figure(value ?? 0, 1)} ms`;
  return (
    <>
      <Stats
        figures={{
          Lists: figure(total.lists),
          "Median latency": inMs(total.medianMs),
          "99th percentile": inMs(total.p99Ms),
          "Places filled": percent(total.fill ?? 0),
          "By popularity": percent(total.popularShare ?? 0),
        }}
      />
      <div className="grid">
        <LineChart title="Lists" isCount lines={[line("Lists", "lists")]} />
        <LineChart
          title="Latency in ms"
          lines={[line("Median", "medianMs"), line("99th percentile", "p99Ms")]}
        />
        <LineChart
          title="Places"
          lines={[line("Filled", "fill"), line("By popularity", "popularShare")]}
          format={percent}
        />
      </div>
    </>
  );
}

function Shop({ status }: StatusQuery): ReactNode {
  return (
    <>
      <Stats
        figures={{
          Items: figure(status.items),
          Users: figure(status.users),
          Events: figure(status.events),
          "Constraint sets": figure(status.constraintSets),
          "Blocked items": figure(status.blocks),
          "Active model": status.activeModel && kindNames[status.activeModel.kind],
        }}
      />
      <Table label="Processes" columns={["Machine", "Work", "Last heard from"]}>
        {status.processes.map(({ host, serves, runsJobs, seenAt }) => (
          <tr key={`${host} ${seenAt}`}>
            <td>{host}</td>
            <td>{[serves && "Requests", runsJobs && "Jobs"].filter(Boolean).join(", ")}</td>
            <td>{moment(seenAt)}</td>
          </tr>
        ))}
      </Table>
    </>
  );
}
