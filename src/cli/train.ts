// espalier train

import { Command } from "commander";
import type { CodeReport, TrainingReport } from "../models/learning.js";
import { apiNameOf } from "../resolvers/enum-names.js";
import { trainingReportOf } from "../store/models/models.js";
import { type ModelTask, trainModel } from "../training/train-model.js";
import { addDeviceOption, chooseDevice, type DeviceOptions } from "./device.js";
import { interruption } from "./interrupt.js";
import { addModelOptions, type ModelOptions, taskOf, withProgress } from "./model-options.js";
import { addUrlOption, type Remote, type RemoteOptions, remoteOf } from "./remote.js";
import { runRemoteJob } from "./remote-job.js";
import {
  addStorageOptions,
  requireDatabase,
  type StorageOptions,
  withDatabase,
} from "./storage.js";
import { print, printError } from "./terminal.js";
import { describeCodes } from "./tokenizer.js";

export function trainCommand(): Command {
  return addUrlOption(addDeviceOption(addStorageOptions(addModelOptions(new Command("train")))))
    .description("train a model on all stored events, and activate it")
    .option("--no-activate", "store the model, and leave the active one as it is")
    .action(train);
}

type Options = ModelOptions &
  StorageOptions &
  DeviceOptions &
  RemoteOptions & { activate: boolean };
type Trained = { id: string } & Partial<TrainingReport>;

const interrupted = "The training was interrupted. The active model is as it was.";

async function trainHere(
  task: ModelTask & { activate: boolean },
  options: Options,
): Promise<Trained> {
  requireDatabase(options);
  const device = await chooseDevice(options);
  const signal = interruption(interrupted);
  const model = await withDatabase(options, (db) =>
    withProgress(signal, (monitor) => trainModel(db, task, device.announcing(monitor))),
  );
  return { id: model.id, ...trainingReportOf(model) };
}

async function trainThere(
  remote: Remote,
  task: ModelTask & { activate: boolean },
): Promise<Trained> {
  const mutation = {
    name: "trainModel",
    inputType: "TrainModelInput",
    input: { ...task, kind: apiNameOf(task.kind) },
  };
  const fields =
    "model { id warnings use: codeUse collisions validation { events model { recall ndcg } popularity { recall ndcg } } }";
  const { model } = await withProgress(interruption(interrupted), (monitor) =>
    runRemoteJob<{ model: Trained & CodeReport }>(remote, mutation, fields, monitor),
  );
  return { ...model, codes: model.use && model };
}

async function train(options: Options): Promise<void> {
  const task = { ...(await taskOf(options)), activate: options.activate };
  const remote = remoteOf(options);
  const {
    id,
    validation,
    codes,
    titleLoss,
    warnings = [],
  } = await (remote ? trainThere(remote, task) : trainHere(task, options));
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
  }
  if (titleLoss) {
    const [before, after] = [titleLoss.before.toFixed(3), titleLoss.after.toFixed(3)];
    print(`The loss on held-out titles went from ${before} to ${after} a token.`);
  }
  if (codes) print(describeCodes(codes));
  for (const warning of warnings) printError(`Warning: ${warning}`);
}
