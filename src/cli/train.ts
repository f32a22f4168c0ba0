// espalier train

import type { Command } from "commander";
import type { CodeReport, TrainingReport } from "../models/learning.js";
import { apiNameOf } from "../resolvers/enum-names.js";
import { trainingReportOf } from "../store/models/models.js";
import { type ModelTask, trainModel } from "../training/train-model.js";
import { type JobOptions, jobCommand, runLocalJob, runRemoteJob } from "./job.js";
import { taskOf } from "./model-options.js";
import { type Remote, remoteOf } from "./remote.js";
import { print, printError } from "./terminal.js";
import { describeCodes } from "./tokenizer.js";

export function trainCommand(): Command {
  return jobCommand("train")
    .description("train a model on all stored events, and activate it")
    .option("--no-activate", "store the model, and leave the active one as it is")
    .action(train);
}

type Task = ModelTask & { activate: boolean };
type Trained = { id: string } & Partial<TrainingReport>;

const interrupted = "The training was interrupted. The active model is as it was.";

async function trainHere(task: Task, options: JobOptions): Promise<Trained> {
  const model = await runLocalJob(options, interrupted, (db, monitor) =>
    trainModel(db, task, monitor),
  );
  return { id: model.id, ...trainingReportOf(model) };
}

async function trainThere(remote: Remote, task: Task): Promise<Trained> {
  const input = { ...task, kind: apiNameOf(task.kind) };
  const mutation = { name: "trainModel", inputType: "TrainModelInput", input };
  const fields =
    "model { id warnings use: codeUse collisions validation { events model { recall ndcg } popularity { recall ndcg } tasks { task questions model { ndcg } rule byRule { ndcg } } } }";
  type Fields = { model: Trained & CodeReport };
  const { model } = await runRemoteJob<Fields>(remote, interrupted, mutation, fields);
  return { ...model, codes: model.use && model };
}

async function train(options: JobOptions & { activate: boolean }): Promise<void> {
  const task = { ...(await taskOf(options)), activate: options.activate };
  const remote = remoteOf(options);
  const trained = await (remote ? trainThere(remote, task) : trainHere(task, options));
  const { id, validation, codes, titleLoss, warnings = [] } = trained;
  print(
    options.activate
      ? `Trained and activated the model ${id}.`
      : `Trained the model ${id}. Try it with options.model, and switch to it with activateModel.`,
  );
  if (validation) {
    const [own, popular] = [validation.model, validation.popularity].map(
      ({ recall, ndcg }) => `Recall@10 ${recall.toFixed(4)}, NDCG@10 ${ndcg.toFixed(4)}`,
    );
    print(`On ${validation.events} held-out events: ${own}. Popularity: ${popular}.`);
    for (const { task, questions, model, rule, byRule } of validation.tasks ?? [])
      print(
        `  ${task}, ${questions} questions: NDCG@10 ${model.ndcg.toFixed(4)}, and ${byRule.ndcg.toFixed(4)} by ${rule}.`,
      );
  }
  if (titleLoss) {
    const [before, after] = [titleLoss.before.toFixed(3), titleLoss.after.toFixed(3)];
    print(`The loss on held-out titles went from ${before} to ${after} a token.`);
  }
  if (codes) print(describeCodes(codes));
  for (const warning of warnings) printError(`Warning: ${warning}`);
}
