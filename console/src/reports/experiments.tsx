// A placement's experiments, one at a time.

import { useQuery } from "@apollo/client/react";
import { type ReactNode, useState } from "react";
import { graphql } from "../generated";
import type { ExperimentSpanFragment } from "../generated/graphql";
import { SelectField } from "../ui/form";
import { moment } from "../ui/format";
import { Card } from "../ui/page";
import { Empty, Loaded, Notice } from "../ui/states";
import { ArmCharts } from "./arm-charts";
import { ArmsTable } from "./arms-table";
import { StillCounting } from "./earnings";
import { Verdicts } from "./verdicts";

graphql(`
  fragment ExperimentSpan on Experiment { id startedAt endedAt kept }
  fragment Interval on Rate { value low high }
  fragment ExperimentResults on PlacementReport {
    current spendingCap splitWarning
    verdicts { goal winner leader runnerUp lead { ...Interval } daysLeft }
    arms {
      arm users requests revenue
      clickRate { ...Interval } conversionRate { ...Interval }
      revenuePerUser { ...Interval } cappedRevenuePerUser { ...Interval }
    }
    history {
      day
      arms { arm users clickRate { ...Interval } conversionRate { ...Interval } cappedRevenuePerUser { ...Interval } }
    }
  }
`);
const resultsQuery = graphql(`
  query ResultsOf($id: ID!, $since: DateTime!, $until: DateTime) {
    placement(id: $id) { report(since: $since, until: $until) { ...ExperimentResults } }
  }
`);

interface ExperimentsProps {
  placement: { id: string; version: number };
  /** Newest first, and at least one. */
  experiments: ExperimentSpanFragment[];
}

export function Experiments({ placement, experiments }: ExperimentsProps): ReactNode {
  const [chosenId, setChosenId] = useState<string>();
  const chosen = experiments.find(({ id }) => id === chosenId) ?? experiments[0];
  return (
    <Card
      title="Results of the experiment"
      lead={spanOf(chosen)}
      actions={
        experiments.length > 1 && (
          <SelectField
            label="Started on"
            value={chosen.id}
            onChange={setChosenId}
            options={experiments.map(({ id, startedAt }) => [id, moment(startedAt)])}
          />
        )
      }
    >
      <Results key={chosen.id} placement={placement} experiment={chosen} />
    </Card>
  );
}

function spanOf({ startedAt, endedAt, kept }: ExperimentSpanFragment): string {
  if (!endedAt) return `Running since ${moment(startedAt)}.`;
  const end = kept == null ? "A change to its arms ended it." : `“${kept}” was kept.`;
  return `From ${moment(startedAt)} to ${moment(endedAt)}. ${end}`;
}

function Results({
  placement,
  experiment: { startedAt, endedAt },
}: Omit<ExperimentsProps, "experiments"> & { experiment: ExperimentSpanFragment }): ReactNode {
  const query = useQuery(resultsQuery, {
    variables: { id: placement.id, since: startedAt, until: endedAt },
    pollInterval: endedAt ? 0 : 30_000,
  });
  return (
    <Loaded query={query} what="the results">
      {(data) => {
        const report = data.placement?.report;
        if (!report) return null;
        return (
          <>
            <StillCounting current={report.current} />
            {report.splitWarning && <Notice tone="bad">{report.splitWarning}</Notice>}
            <Verdicts verdicts={report.verdicts} isRunning={!endedAt} />
            <ArmsTable report={report} running={endedAt ? undefined : placement} />
            {report.history.length > 0 ? (
              <ArmCharts history={report.history} />
            ) : (
              <Empty>No user has had a list from it. Only a request with a user takes part.</Empty>
            )}
          </>
        );
      }}
    </Loaded>
  );
}
