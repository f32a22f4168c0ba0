// What train and evaluate share: the kind of model, its settings, and the progress of its training.

import { type Command, InvalidArgumentError } from "commander";
import type { TrainingOptions, TrainingTask } from "../workers/training.js";
import { ProgressBar } from "./progress.js";

export interface ModelOptions {
  kind: string;
  set?: Record<string, string>;
}

export function addModelOptions(command: Command): Command {
  return command
    .option("--kind <kind>", "the kind of model", "generative")
    .option("--set <name=value>", "a setting of the model; repeat it for more", addSetting);
}

/** Refuses a wrong kind or setting before any work is done. */
export async function taskOf({
  kind,
  set: settings = {},
}: ModelOptions): Promise<Omit<TrainingTask, "data">> {
  // Loaded here, so that the other commands start without the models' code.
  const { modelKind } = await import("../models/kinds.js");
  modelKind(kind).checkSettings(settings);
  return { kind, settings };
}

export async function withProgress<Result>(
  signal: AbortSignal,
  work: (options: TrainingOptions) => Promise<Result>,
): Promise<Result> {
  const bar = new ProgressBar();
  try {
    return await work({
      signal,
      report: ({ stage, done, total, loss }) =>
        bar.update(stage, done, total, loss === undefined ? "" : `loss ${loss.toFixed(3)}`),
    });
  } finally {
    bar.stop();
  }
}

function addSetting(text: string, settings: Record<string, string> = {}): Record<string, string> {
  const [, name, value] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  if (name === undefined) throw new InvalidArgumentError("Write it as name=value, as in seed=7.");
  return { ...settings, [name.trim()]: value.trim() };
}
