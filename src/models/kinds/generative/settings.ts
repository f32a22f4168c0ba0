// The settings of the generative model, and the defaults that depend on the size of the data.

import { clamp } from "es-toolkit/math";
import type { CodebookSizes } from "../../../engine/sort.js";
import { InputError } from "../../../errors.js";
import { contentSettings } from "../../content/content.js";
import {
  checkHeads,
  choice,
  integer,
  loopSettings,
  number,
  type Resolved,
  readSettings,
  type SettingsOf,
  text,
} from "../../settings.js";
import { mostDomains } from "./domains.js";

export const generativeSettings = {
  ...loopSettings,
  epochs: integer(1, 10_000).derived(
    "12 at 200,000 examples; more for fewer, down to 4",
    "The most passes over the examples. Validation may stop sooner.",
  ),
  patience: integer(1, 10_000).default(2, "Passes with no gain on validation before it stops."),
  batchSize: integer(1, 16_384).derived(
    "1% of the examples, from 256 to 1,024",
    "Examples in a step.",
  ),
  dropout: number(0, 0.9).default(0.5, "On the transformer's input and on each block's output."),
  temperature: number(0.001, 10).default(0.07, "Divides the cosine."),
  itemDropout: number(0, 1).default(0.2, "The share of items that a step treats as new ones."),
  codeLossWeight: number(0, 100).default(
    0.5,
    "How much the decoder trains: at 0.5, a quarter of `epochs`, from 1 to 4 passes; three times that for IDs from content.",
  ),
  continueFrom: text().default(
    "none",
    "A model's ID: go on from it, with its settings and IDs. auto goes on from the active one unless a full training is due, and is a schedule's default.",
  ),
  adviser: choice("none", "nova-bert", "diffrec", "gpt4rec").default(
    "none",
    "A second model, with its own defaults, whose candidates and scores the ranker gets too.",
  ),
  ...contentSettings,
  tokenizer: choice("learned", "k-means", "rq-vae", "unitok").default(
    "learned",
    "Where IDs come from: the network's item vectors, or the items' content.",
  ),
  tokenizerFrom: text().default(
    "",
    "A model's ID, or a file that espalier tokenizer wrote: use its tokenizer.",
  ),
  ids: text().default("", "A JSON file with each item's codes, in place of a tokenizer."),
  tokenizerSteps: integer(1, 1_000_000).derived(
    "1 for each 8 items, from 300 to 3,000",
    "Of RQ-VAE and UniTok.",
  ),
  domain: text().default("domain", "UniTok: the attribute that names an item's domain."),
  experts: integer(0, mostDomains).default(0, "UniTok: how many. 0 is one for each domain."),
  activeExperts: integer(1, 4).default(1, "UniTok: how many of them an item goes to."),
  calibrationWeight: number(0, 1_000).default(0.03, "UniTok: the weight of HSIC in its loss."),
  coOccurrenceWeight: number(0, 10).default(
    0.7,
    "K-means: against 1 for content. 0 makes the IDs from content alone.",
  ),
  levels: integer(1, 8).default(3, "Codes in an ID. UniTok puts its experts before them."),
  codebookSize: integer(2, 256).derived(
    "a power of two that suits the catalog, at most 256",
    "Codes at each level.",
  ),
  firstCodebookSize: integer(2, 4_096).derived(
    "1 for each 3 items, as a power of two up to 4,096; codebookSize if that is given",
    "Learned and k-means: codes at the first level.",
  ),
  historyLength: integer(1, 200).default(
    20,
    "The latest events that the network reads. An order counts as one.",
  ),
  width: integer(4, 1_024).derived(
    "128; 64 below 30,000 examples, 32 below 1,000",
    "Of the state and the item vectors; a multiple of heads.",
  ),
  layers: integer(1, 8).default(1, "Transformer blocks."),
  heads: integer(1, 16).default(2, "Attention heads."),
  codeWidth: integer(4, 2_048).derived("width", "Hidden units of each level's MLP."),
};

export type GenerativeSettings = SettingsOf<typeof generativeSettings>;

export type ResolvedSettings = Resolved<GenerativeSettings>;

export function parseGenerativeSettings(input: Record<string, unknown>): GenerativeSettings {
  const settings = checkHeads(readSettings(generativeSettings, input));
  const other = Object.keys(input).find((name) => name !== "continueFrom");
  if (other && !["none", "auto"].includes(settings.continueFrom)) {
    throw new InputError(
      `A model that is continued keeps its settings, so "${other}" cannot be given with "continueFrom". Leave out one of them.`,
    );
  }
  // The weight belongs to k-means, so giving it chooses that.
  if ("coOccurrenceWeight" in input && !input.tokenizer) settings.tokenizer = "k-means";
  const sources = ["tokenizer", "tokenizerFrom", "ids"].filter((name) => input[name]);
  if (sources.length > 1) {
    throw new InputError(
      `The settings "${sources[0]}" and "${sources[1]}" both say where IDs come from. Give one of them.`,
    );
  }
  return settings;
}

/** An example is an event that follows another. In `stepCount`, a whole order is one. */
export function resolveSettings(
  settings: GenerativeSettings,
  itemCount: number,
  exampleCount: number,
  stepCount = exampleCount,
): ResolvedSettings {
  const usualWidth = exampleCount < 1_000 ? 32 : exampleCount < 30_000 ? 64 : 128;
  const {
    width = settings.heads * Math.ceil(usualWidth / settings.heads),
    codeWidth = width,
    learningRate = 0.256 / width,
    batchSize = Math.min(stepCount, clamp(Math.round(stepCount / 100), 256, 1_024)),
    epochs = clamp(Math.round(12 * Math.sqrt(200_000 / stepCount)), 4, 40),
    tokenizerSteps = clamp(Math.round(itemCount / 8), 300, 3_000),
  } = settings;
  const sizes = { width, codeWidth, ...codebookSizesOf(settings, itemCount) };
  return { ...settings, ...sizes, learningRate, batchSize, epochs, tokenizerSteps };
}

/** The first level tells the decoder most, and is scored once for a request, so it gets the most codes. */
function codebookSizesOf(settings: GenerativeSettings, itemCount: number): Required<CodebookSizes> {
  const powerOfTwo = (least: number): number => 2 ** Math.ceil(Math.log2(least));
  const even = settings.codebookSize ?? clamp(powerOfTwo(2 * Math.sqrt(itemCount)), 2, 256);
  if (settings.tokenizer === "rq-vae" || settings.tokenizer === "unitok")
    return { codebookSize: even, firstCodebookSize: even };
  const firstCodebookSize =
    settings.firstCodebookSize ??
    settings.codebookSize ??
    clamp(powerOfTwo(itemCount / 3), even, 4_096);
  const roomy = clamp(powerOfTwo(16 * Math.sqrt(itemCount / firstCodebookSize)), 2, even);
  return { firstCodebookSize, codebookSize: settings.codebookSize ?? roomy };
}
