// espalier model import, espalier model export

import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { Command } from "commander";
import type { ExportSource } from "../models/kinds/imported/read-export.js";
import { wholeNumber } from "./arguments.js";
import { requireEmptyFolder } from "./files.js";
import { addStorageOptions, requireDatabase, type StorageOptions } from "./storage.js";
import { print } from "./terminal.js";

export function modelCommand(): Command {
  const importing = new Command("import")
    .description("store a T5 or decoder-only model that was exported to ONNX, and activate it")
    .argument("<dir>", "the folder that optimum-cli export onnx wrote")
    .requiredOption("--codes <file>", "a JSON object with a list of codes for each item ID")
    .option(
      "--token-offsets <ids>",
      "for integer codes, the token ID of each level's code 0, as in 1,257,513",
      (text) => listIn(text).map(wholeNumber(0)),
    )
    .option(
      "--history-length <items>",
      "how many recent items a prompt holds (default: 20)",
      wholeNumber(1, 1000),
    )
    .option("--prefix <tokens>", "tokens before the history: names or IDs, with commas", tokensIn)
    .option("--separator <tokens>", "tokens between two items", tokensIn)
    .option("--suffix <tokens>", "tokens after the history (default: a T5's end token)", tokensIn)
    .option("--no-activate", "store the model, and leave the active one as it is")
    .action(runImport);
  const exporting = new Command("export")
    .description("write a model's ONNX files and its items' codes")
    .argument("<dir>", "a new or empty folder")
    .option("--model <id>", "the model (default: the active one)")
    .action(runExport);
  return new Command("model")
    .description("bring in a model of your own, or take one out")
    .addCommand(addStorageOptions(importing))
    .addCommand(addStorageOptions(exporting));
}

function listIn(text: string): string[] {
  return text === "" ? [] : text.split(",").map((part) => part.trim());
}

function tokensIn(text: string): (string | number)[] {
  return listIn(text).map((token) => (/^\d+$/.test(token) ? Number(token) : token));
}

async function runImport(
  folder: string,
  options: Omit<ExportSource, "folder"> & StorageOptions & { activate: boolean },
): Promise<void> {
  const useDatabase = requireDatabase(options, "There are no items to recommend");
  // Loaded here, so that the other commands start without the models' code.
  const { readExport } = await import("../models/kinds/imported/read-export.js");
  const { storeImportedModel } = await import("../training/model-transfer.js");
  const read = await readExport({ ...options, folder });
  const { record, coded, uncoded, unknownIds } = await useDatabase((db) =>
    storeImportedModel(db, read, options),
  );
  print(
    options.activate
      ? `Imported and activated the model ${record.id}.`
      : `Imported the model ${record.id}. Try it with options.model, and switch to it with activateModel.`,
  );
  const rest = uncoded > 0 ? " The rest follow them, by popularity." : "";
  print(`It has codes for ${coded} of the ${coded + uncoded} items.${rest}`);
  if (unknownIds.length > 0) {
    print(
      `IDs left out, since they name no item or a variant: ${unknownIds.length}, such as "${unknownIds[0]}".`,
    );
  }
}

async function runExport(
  folder: string,
  options: StorageOptions & { model?: string },
): Promise<void> {
  const useDatabase = requireDatabase(options, "There is no model to export");
  await requireEmptyFolder(folder);
  const { exportModel } = await import("../training/model-transfer.js");
  const { id, files } = await useDatabase((db) => exportModel(db, options.model));
  await mkdir(folder, { recursive: true });
  for (const [name, content] of Object.entries(files)) await writeFile(join(folder, name), content);
  print(`Wrote the model ${id} to ${folder}: ${Object.keys(files).sort().join(", ")}.`);
}
