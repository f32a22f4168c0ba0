// What train and evaluate share: the kind of model and its settings.

import { type Command, InvalidArgumentError } from "commander";
import { InputError } from "../errors.js";
import type { ModelTask } from "../training/train-model.js";

export interface ModelOptions {
  kind: string;
  set?: Record<string, string>;
}

export function addModelOptions(command: Command): Command {
  return addSetOption(command.option("--kind <kind>", "the kind of model", "generative"));
}

export function addSetOption(command: Command): Command {
  return command.option(
    "--set <name=value>",
    "one of those that espalier settings lists; repeat it for more",
    addSetting,
  );
}

/** Pairs of name=value, with spaces between them. */
export function pairsIn(flag: string, text: string): Record<string, string> {
  const pairs = text
    .trim()
    .split(/,?\s+(?=\w+=)/)
    .map((pair) => /^(\w+)=(.*)$/s.exec(pair));
  if (pairs.includes(null))
    throw new InputError(`${flag} "${text}": write name=value, with spaces between several.`);
  return Object.fromEntries(pairs.map((pair) => [pair?.[1], pair?.[2]]));
}

/** Refuses a wrong kind or setting before any work is done. */
export async function taskOf({ kind, set: settings = {} }: ModelOptions): Promise<ModelTask> {
  // Loaded here, so that the other commands start without the models' code.
  const { modelKind } = await import("../models/kinds.js");
  modelKind(kind).parseSettings(settings);
  return { kind, settings };
}

function addSetting(text: string, settings: Record<string, string> = {}): Record<string, string> {
  const [, name, value] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  if (name === undefined) throw new InvalidArgumentError("Write it as name=value, as in seed=7.");
  return { ...settings, [name.trim()]: value.trim() };
}
