// espalier evaluate

import { Command, Option } from "commander";
import { evaluate, type Report } from "../evaluation/evaluate.js";
import { cutoffs } from "../evaluation/metrics.js";
import type { SplitName } from "../evaluation/split.js";
import { readLimits } from "../limits.js";
import { wholeNumber } from "./arguments.js";
import { addDeviceOption, chooseDevice, type DeviceOptions } from "./device.js";
import { interruption } from "./interrupt.js";
import { addModelOptions, type ModelOptions, taskOf, withProgress } from "./model-options.js";
import {
  addStorageOptions,
  requireDatabase,
  type StorageOptions,
  withDatabase,
} from "./storage.js";

interface Options extends ModelOptions, StorageOptions, DeviceOptions {
  split: SplitName;
  beamWidth?: number;
  json?: boolean;
}

export function evaluateCommand(): Command {
  const split = new Option(
    "--split <split>",
    "which event to predict; choose settings on validation",
  );
  return addDeviceOption(addStorageOptions(addModelOptions(new Command("evaluate"))))
    .description("train without each user's last two events, and measure how well it predicts them")
    .addOption(split.choices(["test", "validation"]).default("test"))
    .option("--beam-width <width>", "how many prefixes the search keeps (default: 64)", (text) =>
      wholeNumber(1, readLimits(process.env).beamWidth)(text),
    )
    .option("--json", "print the results as JSON")
    .action(run);
}

async function run(options: Options): Promise<void> {
  const task = { ...(await taskOf(options)), split: options.split, beamWidth: options.beamWidth };
  requireDatabase(options);
  const device = await chooseDevice(options);
  const signal = interruption("The evaluation was interrupted.");
  const report = await withDatabase(options, (db) =>
    withProgress(signal, (monitor) => evaluate(db, task, device.announcing(monitor))),
  );
  console.log(options.json ? JSON.stringify(report, null, 2) : tableOf(report));
}

function tableOf({ kind, split, users, items, results }: Report): string {
  const line = (name: string, cells: string[]): string =>
    name.padEnd(20) + cells.map((cell) => cell.padStart(11)).join("");
  const headings = cutoffs.flatMap((k) => [`Recall@${k}`, `NDCG@${k}`]);
  return [
    `Leave-one-out, ${split} split: a ${kind} model, ${users} users, ${items} items.\n`,
    line("", [...headings, "Fill"]),
    ...results.map(({ name, recall, ndcg, fill }) => {
      const figures = [...cutoffs.flatMap((k) => [recall[k], ndcg[k]]), fill];
      return line(
        name,
        figures.map((figure) => figure.toFixed(4)),
      );
    }),
  ].join("\n");
}
