// Starts a job on a server, and follows it to its end.

import { setTimeout } from "node:timers/promises";
import { InputError, UnavailableError } from "../errors.js";
import type { Job } from "../store/jobs/jobs.js";
import type { TrainingOptions } from "../training/thread.js";
import type { Remote } from "./remote.js";

type Seen = Pick<Job, "state" | "progress" | "stage" | "loss" | "error">;

const [lookEveryMs, mostFailedLooks] = [500, 240];

/** Gives these `fields` of the job. An interrupt cancels it. */
export async function runRemoteJob<Fields>(
  remote: Remote,
  mutation: { name: string; inputType: string; input: object },
  fields: string,
  { signal, report }: TrainingOptions,
): Promise<Fields> {
  const { started } = await remote.ask<{
    started: { job?: { id: string }; userErrors: { message: string }[] };
  }>(
    `mutation ($input: ${mutation.inputType}!) { started: ${mutation.name}(input: $input) { job { id } userErrors { message } } }`,
    { input: mutation.input },
  );
  if (!started.job) throw new InputError(started.userErrors[0].message);
  const query = `query ($id: ID!) { job(id: $id) { state progress stage loss error ${fields} } }`;
  for (let failures = 0; ; await setTimeout(lookEveryMs)) {
    if (signal?.aborted)
      await remote.ask("mutation ($id: ID!) { cancelJob(id: $id) { job { id } } }", started.job);
    signal?.throwIfAborted();
    // The job goes on while a server restarts.
    const answer = await remote.ask<{ job: Seen & Fields }>(query, started.job).catch((error) => {
      if (!(error instanceof UnavailableError) || ++failures > mostFailedLooks) throw error;
    });
    if (!answer) continue;
    failures = 0;
    const { job } = answer;
    if (job.state === "SUCCEEDED") return job;
    if (job.state === "FAILED" || job.state === "CANCELED")
      throw new InputError(job.error ?? "The job was canceled on the server.");
    const stage = job.state === "QUEUED" ? "Waiting for a worker" : (job.stage ?? "Starting");
    report?.({
      stage,
      done: Math.round(1000 * job.progress),
      total: 1000,
      loss: job.loss ?? undefined,
    });
  }
}
