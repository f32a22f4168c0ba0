// espalier config export|apply

import { writeFile } from "node:fs/promises";
import { Command } from "commander";
import { InputError } from "../errors.js";
import { openInput } from "../import/formats/input-file.js";
import { asText } from "../import/formats/text.js";
import { readLimits } from "../limits.js";
import { type Applied, type ApplyOptions, applyConfig } from "../lists/placements/config-apply.js";
import { exportConfig } from "../lists/placements/config-export.js";
import { parseConfig } from "../lists/placements/config-text.js";
import { readConstraints } from "../shop/live-catalog.js";
import { commandLine } from "../store/author.js";
import { cannotWrite } from "./files.js";
import { addUrlOption, type RemoteOptions, remoteOf } from "./remote.js";
import { addStorageOptions, requireDatabase, withDatabase } from "./storage.js";
import { print, printableYaml } from "./terminal.js";

export function configCommand(): Command {
  const exporting = new Command("export")
    .description("write the sets, placements, event types and private attributes as YAML")
    .argument("[file]", "standard output, if missing")
    .action(runExport);
  const applying = new Command("apply")
    .description("make them as a file has them, all or none")
    .argument("<file>", "YAML or JSON; - for standard input")
    .option("--prune", "also remove what the file does not have")
    .option("--dry-run", "show what would change, and change nothing")
    .option("--allow-unknown-attributes", "accept rules about attributes that no item has had yet")
    .action(runApply);
  const command = new Command("config").description(
    "move sets and placements between shops as one file",
  );
  for (const one of [exporting, applying]) command.addCommand(addUrlOption(addStorageOptions(one)));
  return command;
}

async function readConfig(options: RemoteOptions): Promise<object> {
  const remote = remoteOf(options);
  if (remote) return (await remote.ask<{ config: object }>("{ config }")).config;
  const useDatabase = requireDatabase(options, "There is nothing to export");
  return useDatabase(exportConfig);
}

async function runExport(file: string | undefined, options: RemoteOptions): Promise<void> {
  const text = printableYaml(await readConfig(options));
  if (file === undefined) return void process.stdout.write(text);
  await writeFile(file, text).catch((error) => cannotWrite(file, error));
  print(`Wrote the configuration to ${file}.`);
}

async function readDocument(path: string): Promise<unknown> {
  const file = await openInput(path, path, false, readLimits(process.env));
  let text = "";
  try {
    for await (const piece of asText(file).pieces()) text += piece;
  } finally {
    await file.close();
  }
  return parseConfig(text, path);
}

async function runApply(
  path: string,
  { data, url, ...flags }: RemoteOptions & Omit<ApplyOptions, "author">,
): Promise<void> {
  const config = await readDocument(path);
  if (config == null)
    throw new InputError(`${path} is empty. Start from the output of: espalier config export`);
  const remote = remoteOf({ data, url });
  const mutation = `mutation ($config: JSON!, $prune: Boolean! = false, $dryRun: Boolean! = false, $allowUnknownAttributes: Boolean! = false) {
    applyConfig(config: $config, prune: $prune, dryRun: $dryRun, allowUnknownAttributes: $allowUnknownAttributes) {
      changes problems: userErrors { path message } } }`;
  const { changes, problems } = remote
    ? (await remote.ask<{ applyConfig: Applied }>(mutation, { config, ...flags })).applyConfig
    : await withDatabase({ data }, async (db) =>
        applyConfig(db, await readConstraints(db), config, { ...flags, author: commandLine }),
      );
  if (problems.length > 0) {
    const lines = problems.map(
      (problem) =>
        `${path}, at ${problem.path.slice(remote ? 1 : 0).join(".") || "its top"}: ${problem.message}`,
    );
    throw InputError.ofLines([...lines, "Nothing was changed."]);
  }
  const outcome = flags.dryRun ? "This was a dry run: nothing was changed." : "Applied.";
  print(...changes, changes.length === 0 ? "Nothing differs." : outcome);
}
