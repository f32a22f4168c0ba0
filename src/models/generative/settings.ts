// The settings of the generative model, and the defaults that depend on the size of the data.

import { z } from "zod";
import { didYouMean, InputError } from "../../errors.js";

type NumberSchema = z.ZodType<number>;

/** `--set name=value` gives strings. */
function fromText(schema: NumberSchema, error: string): NumberSchema {
  const toNumber = (value: unknown): unknown =>
    typeof value === "string" && value.trim() !== "" ? Number(value) : value;
  return z.preprocess(toNumber, schema).describe(error);
}

function integer(least: number, most: number): NumberSchema {
  return fromText(z.int().min(least).max(most), `a whole number from ${least} to ${most}`);
}

function number(least: number, most: number): NumberSchema {
  return fromText(z.number().min(least).max(most), `a number from ${least} to ${most}`);
}

const schema = z.object({
  seed: integer(0, 2 ** 31 - 1).default(1),
  epochs: integer(1, 10_000).optional(),
  batchSize: integer(1, 16_384).optional(),
  codebookSize: integer(2, 256).optional(),
  contentWidth: integer(1, 1_024).default(256),
  coOccurrenceWeight: number(0, 10).default(0.7),
  historyLength: integer(1, 200).default(20),
  width: integer(4, 1_024).optional(),
  layers: integer(1, 8).default(1),
  heads: integer(1, 16).default(2),
  codeWidth: integer(4, 2_048).optional(),
  dropout: number(0, 0.9).default(0.5),
  negatives: integer(1, 16_384).default(1_024),
  temperature: number(0.001, 10).default(0.1),
  codeLossWeight: number(0, 100).default(0.5),
  learningRate: number(1e-6, 1e6).optional(),
  itemRateFactor: number(0, 1_000).default(2),
  weightDecay: number(0, 10).default(0.05),
});

export type GenerativeSettings = z.infer<typeof schema>;

export type ResolvedSettings = Required<GenerativeSettings>;

export function parseSettings(input: Record<string, unknown>): GenerativeSettings {
  const names = Object.keys(schema.shape);
  const unknown = Object.keys(input).find((name) => !names.includes(name));
  if (unknown !== undefined) {
    const fix = didYouMean(unknown, names) || ` Use one of: ${names.join(", ")}.`;
    throw new InputError(`The model has no setting "${unknown}".${fix}`);
  }
  const { data: settings, error } = schema.safeParse(input);
  if (error) {
    const name = error.issues[0].path[0] as keyof GenerativeSettings;
    const expected = schema.shape[name].unwrap().description;
    throw new InputError(
      `The setting "${name}" must be ${expected}, not ${JSON.stringify(input[name])}.`,
    );
  }
  if (settings.width !== undefined && settings.width % settings.heads !== 0) {
    throw new InputError(
      `The setting "width" (${settings.width}) must be a multiple of "heads" (${settings.heads}).`,
    );
  }
  return settings;
}

/** An example is an event that follows another. */
export function resolveSettings(
  settings: GenerativeSettings,
  itemCount: number,
  exampleCount: number,
): ResolvedSettings {
  const usualWidth = exampleCount < 1_000 ? 32 : exampleCount < 30_000 ? 64 : 128;
  const {
    width = settings.heads * Math.ceil(usualWidth / settings.heads),
    codeWidth = 2 * width,
    learningRate = 0.256 / width,
    codebookSize = clamp(2 ** Math.ceil(Math.log2(2 * Math.sqrt(itemCount))), 2, 256),
    batchSize = Math.min(exampleCount, clamp(Math.round(exampleCount / 100), 256, 1_024)),
  } = settings;
  // Much data needs fewer passes, and little data needs more of them to make enough steps.
  const passes = clamp(Math.round(10 * (200_000 / exampleCount) ** 0.25), 3, 10);
  const forEnoughSteps = Math.min(40, Math.ceil((120 * batchSize) / exampleCount));
  const { epochs = Math.max(passes, forEnoughSteps) } = settings;
  return { ...settings, width, codeWidth, learningRate, codebookSize, batchSize, epochs };
}

function clamp(value: number, least: number, most: number): number {
  return Math.min(most, Math.max(least, value));
}
