// The settings of NOVA-BERT, and the defaults that depend on the size of the data.

import { clamp } from "es-toolkit/math";
import {
  checkHeads,
  choice,
  flag,
  integer,
  loopSettings,
  number,
  type Resolved,
  rankerSetting,
  readSettings,
  type SettingsOf,
  text,
} from "../../settings.js";

export const novaSettings = {
  ...loopSettings,
  ranker: rankerSetting,
  epochs: integer(1, 10_000).derived(
    "12 at 200,000 events; more for fewer, down to 4",
    "The most passes over the events. Validation may stop sooner.",
  ),
  patience: integer(1, 10_000).default(3, "Passes with no gain on validation before it stops."),
  batchSize: integer(1, 16_384).derived("1% of the events, from 256 to 2,048", "Events in a step."),
  side: choice("non-invasive", "invasive", "none").default(
    "non-invasive",
    "Side information goes into queries and keys alone, into the whole input, or nowhere.",
  ),
  fusion: choice("add", "concat", "gating").default("gating", "How it joins an item's vector."),
  scoresAttributes: flag().default(
    true,
    "With side information, a candidate's attributes add to the vector that it is scored by.",
  ),
  headStart: flag().default(
    true,
    "Items start near those that they occur with, and attention as a mean of the nearest events.",
  ),
  attributes: text().default(
    "",
    "Text attributes to use, with commas. Without it, up to 4 that many items share.",
  ),
  maskShare: number(0.01, 0.95).default(0.4, "The share of a history's items that a step hides."),
  dropout: number(0, 0.9).default(0.3, "On the input and on each block's output."),
  historyLength: integer(1, 200).derived(
    "20; 50 where users have more than 40 events on average",
    "The latest events that the model reads.",
  ),
  width: integer(4, 1_024).derived(
    "64; 32 below 1,000 events",
    "Of the states and the item vectors; a multiple of heads.",
  ),
  layers: integer(1, 8).default(2, "Transformer blocks."),
  heads: integer(1, 16).default(2, "Attention heads."),
};

export type NovaSettings = SettingsOf<typeof novaSettings>;
export type ResolvedSettings = Resolved<NovaSettings>;

export function parseNovaSettings(input: Record<string, unknown>): NovaSettings {
  return checkHeads(readSettings(novaSettings, input));
}

export function resolveSettings(
  settings: NovaSettings,
  eventCount: number,
  userCount: number,
): ResolvedSettings {
  const {
    width = settings.heads * Math.ceil((eventCount < 1_000 ? 32 : 64) / settings.heads),
    learningRate = 0.256 / width,
    historyLength = eventCount > 40 * userCount ? 50 : 20,
    batchSize = Math.min(eventCount, clamp(Math.round(eventCount / 100), 256, 2_048)),
    epochs = clamp(Math.round(12 * Math.sqrt(200_000 / eventCount)), 4, 60),
  } = settings;
  return { ...settings, width, learningRate, historyLength, batchSize, epochs };
}
