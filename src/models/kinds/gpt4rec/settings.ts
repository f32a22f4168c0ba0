// The settings of GPT4Rec, and the defaults that depend on the data and on a base model.

import { clamp } from "es-toolkit/math";
import { InputError } from "../../../errors.js";
import {
  checkHeads,
  flag,
  integer,
  number,
  type Resolved,
  rankerSetting,
  readSettings,
  type SettingsOf,
  seedSetting,
  text,
} from "../../settings.js";

export const gpt4RecSettings = {
  seed: seedSetting,
  ranker: rankerSetting,
  base: text().default(
    "",
    "A GPT-2 to fine-tune: a hub name, such as distilbert/distilgpt2, or a folder.",
  ),
  learningRate: number(1e-7, 1e6).derived(
    "0.003; 0.0002 with a base",
    "The rate until validation stalls.",
  ),
  weightDecay: number(0, 10).default(0.05, "Of matrices and word vectors."),
  epochs: integer(1, 10_000).derived(
    "8, or up to 40 for little data; 4 with a base",
    "The most passes. Validation may stop sooner.",
  ),
  stepsPerEpoch: integer(1, 1_000_000).derived(
    "800; 75 with a base",
    "A pass ends after this many steps.",
  ),
  patience: integer(1, 10_000).default(2, "Passes with no gain on validation before it stops."),
  batchSize: integer(1, 65_536).derived(
    "2 for each 100 events, from 256 to 2,048; 256 with a base",
    "Tokens in a step, in whole prompts.",
  ),
  dropout: number(0, 0.9).default(0.1, "On the input and on each block's output."),
  historyLength: integer(1, 100).derived(
    "15; 4 with a base",
    "The latest titles that a prompt holds.",
  ),
  titleLength: integer(1, 64).derived(
    "10; 12 with a base",
    "The first tokens of a title that count.",
  ),
  prompt: flag().derived("true with a base", "Puts the paper's sentences around the titles."),
  knownTitles: flag().default(
    true,
    "It writes only what some title began with at training, and starts from how often.",
  ),
  vocabularySize: integer(1, 65_535).default(
    6_000,
    "With no base: the most common words that it knows.",
  ),
  width: integer(4, 2_048).default(128, "With no base: of the states; a multiple of heads."),
  layers: integer(1, 24).default(1, "With no base: transformer blocks."),
  heads: integer(1, 32).default(2, "With no base: attention heads."),
  k1: number(0, 10).derived(
    "the best on validation",
    "BM25: how fast a repeated word stops counting.",
  ),
  b: number(0, 1).derived("the best on validation", "BM25: how much a long title is marked down."),
};

export type Gpt4RecSettings = SettingsOf<typeof gpt4RecSettings>;
/** `k1` and `b` are chosen last. */
export type NetworkSettings = Resolved<Omit<Gpt4RecSettings, "k1" | "b">>;
export type ResolvedSettings = Resolved<Gpt4RecSettings>;

export function parseGpt4RecSettings(input: Record<string, unknown>): Gpt4RecSettings {
  const settings = checkHeads(readSettings(gpt4RecSettings, input));
  const fixed = ["vocabularySize", "width", "layers", "heads"].find((name) => name in input);
  if (settings.base && fixed) {
    throw new InputError(
      `The setting "${fixed}" comes from the base model. Leave out one of the two.`,
    );
  }
  if (settings.prompt && !settings.base)
    throw new InputError(
      'The setting "prompt" needs a "base", since only a pretrained model knows its words.',
    );
  return settings;
}

export function resolveSettings(settings: Gpt4RecSettings, eventCount: number): NetworkSettings {
  const { base } = settings;
  const {
    learningRate = base ? 0.0002 : 0.003,
    epochs = base ? 4 : clamp(Math.round(8 * Math.sqrt(100_000 / eventCount)), 8, 40),
    stepsPerEpoch = base ? 75 : 800,
    batchSize = base ? 256 : clamp(Math.round(eventCount / 50), 256, 2_048),
    historyLength = base ? 4 : 15,
    titleLength = base ? 12 : 10,
    prompt = base !== "",
  } = settings;
  return {
    ...settings,
    learningRate,
    epochs,
    stepsPerEpoch,
    batchSize,
    historyLength,
    titleLength,
    prompt,
  };
}
