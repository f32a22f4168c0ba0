// espalier tokenizer

import { writeFile } from "node:fs/promises";
import { Command } from "commander";
import { InputError } from "../errors.js";
import type { CodeReport } from "../models/learning.js";
import { fitTokenizer } from "../training/train-model.js";
import { interruption } from "./interrupt.js";
import { addSetOption, type ModelOptions, taskOf, withProgress } from "./model-options.js";
import {
  addStorageOptions,
  requireDatabase,
  type StorageOptions,
  withDatabase,
} from "./storage.js";
import { print } from "./terminal.js";

export function tokenizerCommand(): Command {
  return addStorageOptions(addSetOption(new Command("tokenizer")))
    .description(
      "fit a tokenizer on the items alone, for --set tokenizerFrom=FILE here or in another shop",
    )
    .argument("<file>", "where to write it")
    .action(run);
}

export function describeCodes({ use, collisions }: CodeReport): string {
  const shares = use.map((share) => `${(100 * share).toFixed(0)}%`).join(", ");
  return `Codes in use at each level: ${shares}. Items whose codes another also has: ${collisions}. All stay reachable.`;
}

async function run(
  file: string,
  options: Omit<ModelOptions, "kind"> & StorageOptions,
): Promise<void> {
  const { settings } = await taskOf({ ...options, kind: "generative" });
  requireDatabase(options, "There are no items to fit a tokenizer on", "import items FILE");
  const signal = interruption("The tokenizer was interrupted.");
  const { bytes, codes } = await withDatabase(options, (db) =>
    withProgress(signal, (monitor) => fitTokenizer(db, settings, monitor)),
  );
  await writeFile(file, bytes).catch(({ code }: NodeJS.ErrnoException) => {
    throw new InputError(`Cannot write ${file} (${code}). Check the path and its permissions.`);
  });
  print(`Wrote the tokenizer to ${file}.`, describeCodes(codes));
}
