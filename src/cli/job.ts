// Sees a training or an evaluation to its end, in this process or on a server.

import { setTimeout } from "node:timers/promises";
import { Command } from "commander";
import { InputError, UnavailableError } from "../errors.js";
import type { Database } from "../store/database/database.js";
import type { Job } from "../store/jobs/jobs.js";
import type { TrainingOptions } from "../training/thread.js";
import { addDeviceOption, chooseDevice, type DeviceOptions } from "./device.js";
import { interruption } from "./interrupt.js";
import { addModelOptions, type ModelOptions } from "./model-options.js";
import { withProgress } from "./progress.js";
import { addUrlOption, type Remote, type RemoteOptions } from "./remote.js";
import { addStorageOptions, requireDatabase } from "./storage.js";

export type JobOptions = ModelOptions & DeviceOptions & RemoteOptions;

type Seen = Pick<Job, "state" | "progress" | "stage" | "loss" | "error">;

const [lookEveryMs, mostFailedLooks] = [500, 240];

export function jobCommand(name: string): Command {
  return addUrlOption(addDeviceOption(addStorageOptions(addModelOptions(new Command(name)))));
}

export async function runLocalJob<Result>(
  options: JobOptions,
  interrupted: string,
  work: (db: Database, monitor: TrainingOptions) => Promise<Result>,
): Promise<Result> {
  const useDatabase = requireDatabase(
    options,
    "There are no events to learn from",
    "import events FILE",
  );
  const announceDevice = await chooseDevice(options);
  const signal = interruption(interrupted);
  return useDatabase((db) =>
    withProgress((bar) =>
      work(db, {
        signal,
        report(progress): void {
          announceDevice();
          bar.report(progress);
        },
      }),
    ),
  );
}

/** Gives these `fields` of the job. An interrupt cancels it. */
export async function runRemoteJob<Fields>(
  remote: Remote,
  interrupted: string,
  mutation: { name: string; inputType: string; input: object },
  fields: string,
): Promise<Fields> {
  const signal = interruption(interrupted);
  const { started } = await remote.ask<{
    started: { job?: { id: string }; userErrors: { message: string }[] };
  }>(
    `mutation ($input: ${mutation.inputType}!) { started: ${mutation.name}(input: $input) { job { id } userErrors { message } } }`,
    { input: mutation.input },
  );
  if (!started.job) throw new InputError(started.userErrors[0].message);
  const query = `query ($id: ID!) { job(id: $id) { state progress stage loss error ${fields} } }`;
  return withProgress(async ({ report }) => {
    for (let failures = 0; ; await setTimeout(lookEveryMs)) {
      if (signal.aborted)
        await remote.ask("mutation ($id: ID!) { cancelJob(id: $id) { job { id } } }", started.job);
      signal.throwIfAborted();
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
      const done = Math.round(1000 * job.progress);
      report({ stage, done, total: 1000, loss: job.loss ?? undefined });
    }
  });
}
