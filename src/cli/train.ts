// espalier train

import { Command } from "commander";
import { trainingReportOf } from "../catalog/models.js";
import { trainModel } from "../recommend/training.js";
import { addDeviceOption, chooseDevice, type DeviceOptions } from "./device.js";
import { interruption } from "./interrupt.js";
import { addModelOptions, type ModelOptions, taskOf, withProgress } from "./model-options.js";
import {
  addStorageOptions,
  requireDatabase,
  type StorageOptions,
  withDatabase,
} from "./storage.js";
import { describeCodes } from "./tokenizer.js";

export function trainCommand(): Command {
  return addDeviceOption(addStorageOptions(addModelOptions(new Command("train"))))
    .description("train a model on all stored events, and activate it")
    .option("--no-activate", "store the model, and leave the active one as it is")
    .action(train);
}

async function train(
  options: ModelOptions & StorageOptions & DeviceOptions & { activate: boolean },
): Promise<void> {
  const task = { ...(await taskOf(options)), activate: options.activate };
  requireDatabase(options);
  const device = await chooseDevice(options);
  const signal = interruption("The training was interrupted. The active model is as it was.");
  const model = await withDatabase(options, (db) =>
    withProgress(signal, (monitor) => trainModel(db, task, device.announcing(monitor))),
  );
  const { id } = model;
  console.log(
    options.activate
      ? `Trained and activated the model ${id}.`
      : `Trained the model ${id}. Try it with options.model, and switch to it with activateModel.`,
  );
  const { validation, codes, titleLoss, warnings = [] } = trainingReportOf(model) ?? {};
  if (validation) {
    const [own, popular] = [validation.model, validation.popularity].map(
      ({ recall, ndcg }) => `Recall@10 ${recall.toFixed(4)}, NDCG@10 ${ndcg.toFixed(4)}`,
    );
    console.log(`On ${validation.events} held-out events: ${own}. Popularity: ${popular}.`);
  }
  if (titleLoss) {
    const [before, after] = [titleLoss.before.toFixed(3), titleLoss.after.toFixed(3)];
    console.log(`The loss on held-out titles went from ${before} to ${after} a token.`);
  }
  if (codes) console.log(describeCodes(codes));
  for (const warning of warnings) console.error(`Warning: ${warning}`);
}
