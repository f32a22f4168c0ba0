// The latest trainings and evaluations, followed while they run.

import { useApolloClient, useQuery } from "@apollo/client/react";
import { type ReactNode, useEffect, useState } from "react";
import { useChange } from "../api/use-change";
import { graphql } from "../generated";
import type { FollowedJobFragment, JobState } from "../generated/graphql";
import { useMay } from "../session";
import { moment, percent } from "../ui/format";
import { LineChart } from "../ui/line-chart";
import { Card } from "../ui/page";
import { Pager, usePages } from "../ui/pager";
import { Badge, Empty, Loaded, Message, Notice, Problems, type Tone, Warnings } from "../ui/states";
import { EvaluationTable } from "./evaluation-table";
import { Nightly } from "./nightly";

graphql(`
  fragment FollowedJob on Job { id kind state progress stage loss error note createdAt model { id } }
`);
const jobsQuery = graphql(`
  query Jobs($after: String) {
    jobs(first: 3, after: $after) { pageInfo { ...Paging } nodes { ...FollowedJob } }
  }
`);
const canceling = graphql(`
  mutation CancelJob($id: ID!) { result: cancelJob(id: $id) { userErrors { message } } }
`);

const states: Record<JobState, [name: string, tone: Tone]> = {
  QUEUED: ["Waiting", "plain"],
  RUNNING: ["Running", "warn"],
  SUCCEEDED: ["Done", "good"],
  FAILED: ["Failed", "bad"],
  CANCELED: ["Canceled", "plain"],
};

export function Jobs(): ReactNode {
  const client = useApolloClient();
  const pages = usePages();
  const jobs = useQuery(jobsQuery, {
    variables: { after: pages.after },
    pollInterval: 1_000,
  });
  const trained = (jobs.data ?? jobs.previousData)?.jobs.nodes
    .flatMap(({ state, model }) => (state === "SUCCEEDED" && model ? model.id : []))
    .join();
  useEffect(() => {
    // A query that fails shows that in its own place.
    if (trained) client.refetchQueries({ include: "active" }).catch(() => {});
  }, [trained, client]);
  return (
    <Card title="Jobs">
      <Loaded query={jobs} what="the jobs">
        {({ jobs: { nodes, pageInfo } }) =>
          nodes.length === 0 ? (
            <Empty>Nothing is running. Train a model, and follow it here.</Empty>
          ) : (
            <>
              <ul className="lines">
                {nodes.map((job) => (
                  <Job key={job.id} job={job} />
                ))}
              </ul>
              <Pager pages={pages} pageInfo={pageInfo} />
            </>
          )
        }
      </Loaded>
      <Nightly />
    </Card>
  );
}

function Job({ job }: { job: FollowedJobFragment }): ReactNode {
  const { id, state, progress, loss } = job;
  const [losses, setLosses] = useState<[number, number][]>([]);
  useEffect(() => {
    // An attempt that starts again drops the points that lie ahead of it.
    if (loss != null)
      setLosses((earlier) => [
        ...earlier.filter(([at]) => at < 100 * progress),
        [100 * progress, loss],
      ]);
  }, [progress, loss]);
  const cancel = useChange(canceling);
  const mayCancel = useMay("ADMIN") && (state === "QUEUED" || state === "RUNNING");
  const [name, tone] = states[state];
  return (
    <li className="stack tight">
      <div className="heading">
        <span>
          <strong>{job.kind === "TRAINING" ? "Training" : "Comparison"}</strong>{" "}
          <Badge tone={tone}>{name}</Badge>{" "}
          <small>
            {moment(job.createdAt)} {job.model && `· ${job.model.id}`}
          </small>
        </span>
        {mayCancel && (
          <button type="button" onClick={() => cancel.run({ id })}>
            Cancel
          </button>
        )}
      </div>
      {state === "QUEUED" && (
        <small>It starts when a worker is free. The overview says so if none is running.</small>
      )}
      {state === "RUNNING" && (
        <div className="grid">
          <label className="field">
            {job.stage ?? "Starting"}: {percent(progress, 0)} <progress value={progress} />
          </label>
          {losses.length > 1 && (
            <LineChart
              title="Loss"
              unit="percent done"
              lines={[{ name: "Loss", points: losses }]}
            />
          )}
        </div>
      )}
      {job.error && (
        <Notice tone="bad">
          <Message of={job.error} />
        </Notice>
      )}
      {job.note && <Warnings of={[job.note]} />}
      <Problems of={cancel} />
      {job.kind === "EVALUATION" && state === "SUCCEEDED" && <EvaluationTable jobId={id} />}
    </li>
  );
}
