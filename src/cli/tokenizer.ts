// espalier tokenizer

import { writeFile } from "node:fs/promises";
import { Command } from "commander";
import type { CodeReport } from "../models/learning.js";
import { fitTokenizer } from "../training/train-model.js";
import { cannotWrite } from "./files.js";
import { interruption } from "./interrupt.js";
import { addSetOption, type ModelOptions, taskOf } from "./model-options.js";
import { withProgress } from "./progress.js";
import { addStorageOptions, requireDatabase, type StorageOptions } from "./storage.js";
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
  const useDatabase = requireDatabase(options, "There are no items to fit a tokenizer on");
  const signal = interruption("The tokenizer was interrupted.");
  const { bytes, codes } = await useDatabase((db) =>
    withProgress(({ report }) => fitTokenizer(db, settings, { signal, report })),
  );
  await writeFile(file, bytes).catch((error) => cannotWrite(file, error));
  print(`Wrote the tokenizer to ${file}.`, describeCodes(codes));
}
