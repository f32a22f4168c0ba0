// The settings of DiffRec, and the defaults that depend on the size of the data.

import { clamp } from "es-toolkit/math";
import { InputError } from "../../../errors.js";
import {
  choice,
  flag,
  integer,
  number,
  type Resolved,
  rankerSetting,
  readSettings,
  type SettingsOf,
  seedSetting,
  sizes,
} from "../../settings.js";

export const diffRecSettings = {
  seed: seedSetting,
  ranker: rankerSetting,
  learningRate: number(1e-6, 1e6).derived(
    "0.001; 0.002 below 2,000 users; 0.003 with latent",
    "The rate until validation stalls.",
  ),
  weightDecay: number(0, 10).derived("0; 5 below 2,000 users without latent", "Of matrices."),
  epochs: integer(1, 10_000).derived(
    "what takes a few minutes on two cores, from 4 to 400",
    "The most passes over the users. Validation may stop sooner.",
  ),
  patience: integer(1, 10_000).default(3, "Checks with no gain on validation before it stops."),
  batchSize: integer(1, 16_384).derived(
    "an eighth of the users, from 32 to 400",
    "Users in a step.",
  ),
  hidden: sizes().derived(
    "600,200,600; 128 below 2,000 users; 300 with latent",
    "The widths of the denoiser's layers.",
  ),
  dropout: number(0, 0.9).derived(
    "0.5; 0.7 below 2,000 users without latent",
    "The share of a user's items that a step hides.",
  ),
  steps: integer(2, 200).default(40, "T: the steps of the diffusion."),
  noiseScale: number(1e-6, 1).default(0.005, "s: multiplies the two bounds below."),
  noiseMin: number(1e-6, 0.99).default(
    0.005,
    "The variance of the noise at the first step, over s.",
  ),
  noiseMax: number(1e-6, 0.99).derived("0.01; 0.02 with latent", "The same at the last step."),
  corruptionSteps: integer(0, 200).default(0, "T′: the steps of noise that a request starts from."),
  predicts: choice("x0", "noise").default(
    "x0",
    "What the denoiser gives: the history, or the noise in it.",
  ),
  stepSampling: choice("importance", "uniform").default(
    "importance",
    "How a training step draws t.",
  ),
  latent: flag().default(false, "L-DiffRec: diffuses a compressed history."),
  clusters: integer(1, 64).default(2, "With latent: groups of items, each with an encoder."),
  latentWidth: integer(1, 4_096).default(300, "With latent: of all clusters' latents together."),
  diffusionWeight: number(0, 1_000).default(0.3, "With latent: of the diffusion's loss."),
  klWeight: number(0, 10).default(0.1, "With latent: what the weight of the KL term rises to."),
  temporal: flag().default(false, "T-DiffRec: later events weigh more."),
  oldestWeight: number(0, 1).default(
    0.1,
    "With temporal: of the first event, against 1 for the last.",
  ),
};

export type DiffRecSettings = SettingsOf<typeof diffRecSettings>;
export type ResolvedSettings = Resolved<DiffRecSettings>;

/** Multiplications and additions that a default training may take. */
const budget = 2.4e13;
/** Updating a weight with AdamW costs about as much as passing this many users through it. */
const updateCost = 100;

/** A full-sized denoiser learns a few hundred histories by heart within ten passes. */
const fewUsers = 2_000;
const presets = {
  usual: { hidden: "600,200,600", learningRate: 0.001, weightDecay: 0, dropout: 0.5 },
  few: { hidden: "128", learningRate: 0.002, weightDecay: 5, dropout: 0.7 },
  latent: { hidden: "300", learningRate: 0.003, weightDecay: 0, dropout: 0.5 },
};

function noiseMaxOf({ noiseMax, latent }: DiffRecSettings): number {
  return noiseMax ?? (latent ? 0.02 : 0.01);
}

export function parseDiffRecSettings(input: Record<string, unknown>): DiffRecSettings {
  const settings = readSettings(diffRecSettings, input);
  const { noiseMin, corruptionSteps, steps } = settings;
  if (noiseMin >= noiseMaxOf(settings)) {
    throw new InputError(
      `The setting "noiseMin" (${noiseMin}) must be below "noiseMax" (${noiseMaxOf(settings)}).`,
    );
  }
  if (corruptionSteps > steps) {
    throw new InputError(
      `The setting "corruptionSteps" (${corruptionSteps}) must be at most "steps" (${steps}).`,
    );
  }
  return settings;
}

export function resolveSettings(
  settings: DiffRecSettings,
  itemCount: number,
  userCount: number,
): ResolvedSettings {
  const preset = presets[settings.latent ? "latent" : userCount < fewUsers ? "few" : "usual"];
  const {
    hidden = preset.hidden,
    learningRate = preset.learningRate,
    weightDecay = preset.weightDecay,
    dropout = preset.dropout,
    batchSize = Math.min(userCount, clamp(Math.ceil(userCount / 8), 32, 400)),
  } = settings;
  const perEpoch =
    6 * weightCount({ ...settings, hidden }, itemCount) * userCount * (1 + updateCost / batchSize);
  const epochs = settings.epochs ?? clamp(Math.round(budget / perEpoch), 4, 400);
  const noiseMax = noiseMaxOf(settings);
  return { ...settings, hidden, learningRate, weightDecay, dropout, noiseMax, batchSize, epochs };
}

export function hiddenWidths({ hidden }: { hidden: string }): number[] {
  return hidden.split(",").map(Number);
}

/** Counts only the matrices, which hold nearly all of the weights. */
export function weightCount(
  settings: Pick<ResolvedSettings, "hidden" | "latent" | "latentWidth" | "clusters">,
  itemCount: number,
): number {
  const { latent, latentWidth, clusters } = settings;
  const outer = latent ? latentWidth : itemCount;
  const widths = [outer, ...hiddenWidths(settings), outer];
  const denoiser = widths.slice(1).reduce((sum, width, at) => sum + width * widths[at], 0);
  return denoiser + (latent ? 3 * itemCount * Math.ceil(latentWidth / clusters) : 0);
}
