// espalier evaluate

import { type Command, InvalidArgumentError, Option } from "commander";
import { tasks } from "../jobs/tasks.js";
import { readLimits } from "../limits.js";
import { sourceGroups } from "../lists/sources/groups.js";
import { apiNameOf } from "../resolvers/enum-names.js";
import type { EvaluationTask, Report } from "../training/evaluation/evaluate.js";
import { slices } from "../training/evaluation/scopes.js";
import { protocols } from "../training/evaluation/split.js";
import { repeatable, wholeNumber } from "./arguments.js";
import { decodingsIn } from "./decodings.js";
import { tablesOf } from "./evaluation-tables.js";
import { type JobOptions, jobCommand, runLocalJob, runRemoteJob } from "./job.js";
import { pairsIn, taskOf } from "./model-options.js";
import { type Remote, remoteOf } from "./remote.js";

interface Options extends JobOptions, Omit<EvaluationTask, "models" | "decodings"> {
  compare?: string[];
  decoding?: string[];
  json?: boolean;
}

export function evaluateCommand(): Command {
  const protocol = new Option("--protocol <protocol>", "which events are held out");
  const split = new Option(
    "--split <split>",
    "which of them to predict; choose settings on validation",
  );
  return jobCommand("evaluate")
    .description(
      "train without some events, and measure how well models and baselines predict them",
    )
    .addOption(
      repeatable("--compare <settings>", 'another model, as in "kind=nova-bert fusion=add"'),
    )
    .option(
      "--seeds <numbers>",
      "train each model with each of these, as in 1,2,3, and give the means",
      seedsIn,
    )
    .addOption(protocol.choices(protocols).default("leave-one-out"))
    .addOption(split.choices(["test", "validation"]).default("test"))
    .addOption(repeatable("--within <set>", "also measure inside this constraint set"))
    .option(
      "--slices <names>",
      `also measure inside parts of the catalog, from: ${slices.join(",")}`,
      namesFrom(slices),
    )
    .option(
      "--without <sources>",
      `also measure with each of these left out, from: ${sourceGroups.join(",")}`,
      namesFrom(sourceGroups),
    )
    .addOption(
      repeatable(
        "--decoding <options>",
        'in place of the usual ones, as in "strategy=BEAM beamWidth=16"',
      ),
    )
    .option(
      "--sample <cases>",
      "predict at most this many events, the same ones in every run",
      wholeNumber(1),
    )
    .option(
      "--diversity-by <attribute>",
      "what tells two items apart (default: categories, or the like)",
    )
    .option("--min-rating <rating>", "leave out the events that have a lower rating", numberIn)
    .option(
      "--ease-ridge <numbers>",
      "measure EASE with each of these, as in 30,100,300 (default: 100)",
      ridgesIn,
    )
    .option("--json", "print the results as JSON")
    .action(run);
}

function seedsIn(text: string): number[] {
  const seeds = text.split(",").map((part) => wholeNumber(0)(part.trim()));
  if (new Set(seeds).size < seeds.length) throw new InvalidArgumentError("Give each seed once.");
  return seeds;
}

function namesFrom(known: readonly string[]): (text: string) => string[] {
  return (text) => {
    const names = text.split(",").map((name) => name.trim().toLowerCase());
    const unknown = names.find((name) => !known.includes(name));
    if (unknown === undefined) return [...new Set(names)];
    throw new InvalidArgumentError(`"${unknown}" is not one of: ${known.join(", ")}.`);
  };
}

function numberIn(text: string): number {
  if (text.trim() !== "" && Number.isFinite(Number(text))) return Number(text);
  throw new InvalidArgumentError("Give a number, such as 3.5.");
}

function ridgesIn(text: string): number[] {
  return [...new Set(text.split(",").map((part) => wholeNumber(1, 1_000_000)(part.trim())))];
}

/** A model of the first one's kind starts from its settings. */
async function modelsOf(options: Options): Promise<EvaluationTask["models"]> {
  const models = [{ name: options.kind, ...(await taskOf(options)) }];
  for (const text of new Set(options.compare)) {
    const { kind = options.kind, ...own } = pairsIn("--compare", text);
    const name = [kind, ...Object.entries(own).map((pair) => pair.join("="))].join(" ");
    const set = kind === options.kind ? { ...options.set, ...own } : own;
    if (!models.some((model) => model.name === name))
      models.push({ name, ...(await taskOf({ kind, set })) });
  }
  return models;
}

async function run(options: Options): Promise<void> {
  const task = {
    ...options,
    models: await modelsOf(options),
    decodings: options.decoding && decodingsIn(options.decoding, readLimits(process.env)),
  };
  const remote = remoteOf(options);
  const report = await (remote ? evaluateThere(remote, task) : evaluateHere(task, options));
  console.log(options.json ? JSON.stringify(report, null, 2) : tablesOf(report));
}

const interrupted = "The evaluation was interrupted.";

function evaluateHere(task: EvaluationTask, options: Options): Promise<Report> {
  return runLocalJob(options, interrupted, (db, monitor) => tasks.evaluate(db, task, monitor));
}

async function evaluateThere(remote: Remote, task: EvaluationTask): Promise<Report> {
  const { seeds, within, sample, diversityBy, minRating, easeRidge } = task;
  const input = {
    ...{ seeds, within, sample, diversityBy, minRating, easeRidge },
    models: task.models.map((model) => ({ ...model, kind: apiNameOf(model.kind) })),
    slices: task.slices?.map(apiNameOf),
    without: task.without?.map(apiNameOf),
    protocol: apiNameOf(task.protocol),
    split: apiNameOf(task.split),
    decodings:
      task.decodings &&
      Object.entries(task.decodings).map(([name, options]) =>
        options === "unconstrained" ? { name } : { name, options },
      ),
  };
  const mutation = { name: "evaluateModels", inputType: "EvaluationInput", input };
  const job = await runRemoteJob<{ evaluation: Report }>(
    remote,
    interrupted,
    mutation,
    "evaluation",
  );
  return job.evaluation;
}
