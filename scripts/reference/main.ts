// Writes docs/reference.md from the schema, the commands and the settings. With --check it only compares.

import { readFileSync, writeFileSync } from "node:fs";
import type { Command } from "commander";
import {
  buildSchema,
  type GraphQLDirective,
  type GraphQLObjectType,
  getDirectiveValues,
} from "graphql";
import { programFor } from "../../src/cli/program.js";
import { defaultLimits, type Limits, limitVariable } from "../../src/limits.js";
import { modelKind } from "../../src/models/kinds.js";
import { limitMeanings, variables } from "./settings.js";

const program = await programFor();

const path = "docs/reference.md";
const code = (text: string): string => `\`${text}\``;

function table(header: string[], rows: string[][]): string {
  const line = (cells: string[]): string =>
    `| ${cells.map((cell) => cell.replace(/\s+/g, " ").replaceAll("|", "\\|")).join(" | ")} |`;
  return [header, header.map(() => "---"), ...rows].map(line).join("\n");
}

function operations(): string[] {
  const schema = buildSchema(readFileSync("schema.graphql", "utf8"));
  const access = schema.getDirective("access") as GraphQLDirective;
  return ["Query", "Mutation", "Subscription"].flatMap((root) => [
    `### ${root}`,
    table(
      ["Field", "Arguments", "For", "Meaning"],
      Object.values((schema.getType(root) as GraphQLObjectType).getFields()).map(
        ({ name, args, astNode, description }) => [
          code(name),
          args.map((argument) => argument.name).join(", "),
          ((getDirectiveValues(access, astNode ?? {})?.to ?? []) as string[]).join(", "),
          description ?? "",
        ],
      ),
    ),
  ]);
}

function commands(command: Command, before = ""): string[] {
  const name = `${before} ${command.name()}`.trim();
  if (command.commands.length > 0)
    return command.commands.flatMap((inner) => commands(inner, name));
  const help = command.createHelp();
  const rows = [
    ...command.registeredArguments.map((argument) => [
      code(argument.name().toUpperCase()),
      argument.description,
    ]),
    ...command.options.map((option) => [code(option.flags), help.optionDescription(option)]),
  ];
  const about = command.description();
  return [
    `### ${name}`,
    `${about[0].toUpperCase()}${about.slice(1)}.`,
    table(["Argument", "Meaning"], rows),
  ];
}

function limitRow(name: keyof Limits): string[] {
  const value = defaultLimits[name];
  const size =
    value >= 2 ** 30
      ? `${value / 2 ** 30} GB`
      : value >= 2 ** 20
        ? `${value / 2 ** 20} MB`
        : `${value / 2 ** 10} KB`;
  const usual =
    name === "rankingThreads"
      ? "The cores less one, from 1 to 4"
      : name.endsWith("Bytes")
        ? size
        : value.toLocaleString("en");
  return [code(limitVariable(name)), usual, limitMeanings[name]];
}

const text = `${[
  "<!-- npm run reference writes this file. -->",
  "# Reference",
  "[API](#api) · [Commands](#commands) · [Environment](#environment) · [Limits](#limits) · [Model settings](#model-settings)",
  "## API",
  "[`schema.graphql`](../schema.graphql) describes every type, field and argument, and so does the explorer. “For” names the scopes of which a key needs one. `ADMIN` may use everything, and `TOKEN` is a user token.",
  ...operations(),
  "## Commands",
  "Results go to standard output and progress to standard error. A failure is one message and exit status 1. `espalier --version` prints the version.",
  ...commands(program),
  "## Environment",
  table(
    ["Variable", "Meaning"],
    Object.entries(variables).map(([name, meaning]) => [code(name), meaning]),
  ),
  "## Limits",
  "Input past a limit gets an error that names its variable. Sizes are set in bytes. An attribute's name has at most 256 characters.",
  table(
    ["Variable", "Default", "Limits"],
    (Object.keys(defaultLimits) as (keyof Limits)[]).map(limitRow),
  ),
  "## Model settings",
  "Give them as `--set name=value`. A misspelled name or a value out of range is an error. `espalier settings --kind KIND` also shows the ranges.",
  ...["generative", "nova-bert", "diffrec", "gpt4rec"].flatMap((kind) => [
    `### ${kind}`,
    table(
      ["Name", "Default", "Meaning"],
      Object.entries(modelKind(kind).settings).map(([name, { usual, meaning }]) => [
        code(name),
        usual,
        meaning,
      ]),
    ),
  ]),
].join("\n\n")}\n`;

if (!process.argv.includes("--check")) writeFileSync(path, text);
else if (readFileSync(path, "utf8") !== text) {
  console.error(`${path} is out of date. Run: npm run reference`);
  process.exitCode = 1;
}
