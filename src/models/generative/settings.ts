// The settings of the generative model, and the defaults that depend on the size of the data.

import { InputError } from "../../errors.js";
import {
  clamp,
  integer,
  number,
  type Resolved,
  readSettings,
  type SettingsOf,
} from "../settings.js";

export const generativeSettings = {
  seed: integer(0, 2 ** 31 - 1).usually(1, "Fixes every random choice."),
  epochs: integer(1, 10_000).derived(
    "20 at 200,000 examples; more for fewer, down to 4",
    "The most passes over the examples. Validation may stop sooner.",
  ),
  patience: integer(1, 10_000).usually(2, "Passes with no gain on validation before it stops."),
  batchSize: integer(1, 16_384).derived(
    "1% of the examples, from 256 to 1,024",
    "Examples in a step.",
  ),
  learningRate: number(1e-6, 1e6).derived("0.256 / width", "The rate until validation stalls."),
  itemRateFactor: number(0, 1_000).usually(2, "Times the rate, for the items' learned vectors."),
  weightDecay: number(0, 10).usually(0.05, "Of matrices and learned vectors."),
  dropout: number(0, 0.9).usually(0.5, "On the transformer's input and on each block's output."),
  itemDropout: number(0, 1).usually(0.2, "The share of items that a step treats as new ones."),
  negatives: integer(1, 16_384).usually(1_024, "Items that a step compares each example with."),
  temperature: number(0.001, 10).usually(0.1, "Divides the cosine."),
  codeLossWeight: number(0, 100).usually(0.5, "The weight of the codes in the loss."),
  contentWidth: integer(1, 1_024).usually(256, "The most numbers in a content vector."),
  coOccurrenceWeight: number(0, 10).usually(
    0.7,
    "Against 1 for content, in the IDs. 0 makes them from content alone.",
  ),
  levels: integer(1, 8).usually(3, "Codes in an ID."),
  codebookSize: integer(2, 256).derived(
    "2√items, up to a power of two; at most 256",
    "Codes at each level.",
  ),
  historyLength: integer(1, 200).usually(20, "The latest events that the network reads."),
  width: integer(4, 1_024).derived(
    "128; 64 below 30,000 examples, 32 below 1,000",
    "Of the state and the item vectors; a multiple of heads.",
  ),
  layers: integer(1, 8).usually(1, "Transformer blocks."),
  heads: integer(1, 16).usually(2, "Attention heads."),
  codeWidth: integer(4, 2_048).derived("2 × width", "Hidden units of each level's MLP."),
};

export type GenerativeSettings = SettingsOf<typeof generativeSettings>;

export type ResolvedSettings = Resolved<GenerativeSettings>;

export function parseSettings(input: Record<string, unknown>): GenerativeSettings {
  const settings = readSettings(generativeSettings, input);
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
    epochs = clamp(Math.round(20 * Math.sqrt(200_000 / exampleCount)), 4, 40),
  } = settings;
  return { ...settings, width, codeWidth, learningRate, codebookSize, batchSize, epochs };
}
