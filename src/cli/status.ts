// espalier status

import { Command } from "commander";
import { type Counts, readStatus } from "../store/status.js";
import { addUrlOption, type RemoteOptions, remoteOf } from "./remote.js";
import { addStorageOptions, withDatabaseOrEmpty } from "./storage.js";
import { figure, print } from "./terminal.js";

interface Shown extends Counts {
  activeModel: { id: string; createdAt: Date | string } | null;
  processes: { host: string; serves: boolean; runsJobs: boolean }[];
  unknownEventTypes: string[];
  nextStep: string | null;
}

const labels: Record<keyof Counts, string> = {
  items: "Items",
  variants: "Variants",
  users: "Users",
  events: "Events",
  constraintSets: "Constraint sets",
  blocks: "Blocked IDs",
  models: "Models",
  queuedJobs: "Jobs waiting",
  runningJobs: "Jobs running",
};
const names = Object.keys(labels) as (keyof Counts)[];

export function statusCommand(): Command {
  return addUrlOption(addStorageOptions(new Command("status")))
    .description("show counts, the active model, what is running, and what to do next")
    .option("--json", "print it as JSON")
    .action(async (options: RemoteOptions & { json?: boolean }) => {
      const status = await read(options);
      if (options.json) console.log(JSON.stringify(status, null, 2));
      else print(...describe(status));
    });
}

async function read(options: RemoteOptions): Promise<Shown> {
  const remote = remoteOf(options);
  const query = `{ status { ${names.join(" ")} activeModel { id createdAt } processes { host serves runsJobs } unknownEventTypes nextStep } }`;
  if (remote) return (await remote.ask<{ status: Shown }>(query)).status;
  const status = await withDatabaseOrEmpty(options, readStatus);
  const { activeModel, processes, catalogVersion, ...rest } = status;
  return {
    ...rest,
    activeModel: activeModel && { id: activeModel.id, createdAt: activeModel.createdAt },
    processes: processes.map(({ host, serves, runsJobs }) => ({ host, serves, runsJobs })),
  };
}

function describe(status: Shown): string[] {
  const { activeModel: model, processes, unknownEventTypes, nextStep } = status;
  const hostsOf = (role: "serves" | "runsJobs"): string =>
    processes.flatMap((process) => (process[role] ? process.host : [])).join(", ") || "none";
  const rows = [
    ...names.map((name) => [labels[name], figure(status[name])]),
    [
      "Active model",
      model
        ? `${model.id}, trained ${new Date(model.createdAt).toISOString().slice(0, 16)}Z`
        : "none",
    ],
    ["Servers", hostsOf("serves")],
    ["Workers", hostsOf("runsJobs")],
    ...(unknownEventTypes.length > 0
      ? [["Unknown types", unknownEventTypes.map((type) => JSON.stringify(type)).join(", ")]]
      : []),
  ];
  return [
    ...rows.map(([label, text]) => `${label.padEnd(17)}${text}`),
    "",
    nextStep ?? "All is in order.",
  ];
}
