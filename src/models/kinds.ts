// The kinds of model, by the name that the command line and a model file give them.

import { didYouMean, InputError } from "../errors.js";
import type { GenerativeModel } from "./generative/model.js";
import { GenerativeRanker } from "./generative/ranker.js";
import { parseSettings } from "./generative/settings.js";
import { trainGenerative } from "./generative/train.js";
import type { ModelFile } from "./model-file.js";
import type { Ranker, RankerOptions } from "./ranker.js";
import type { TrainingData, TrainingMonitor } from "./training.js";

type Settings = Record<string, unknown>;

export interface ModelKind<Model extends { settings: object } = { settings: object }> {
  /** Throws an InputError if a setting is unknown or out of range. */
  checkSettings(settings: Settings): void;
  train(data: TrainingData, settings: Settings, monitor: TrainingMonitor): Promise<Model>;
  load(file: ModelFile<Model>, options: RankerOptions): Promise<Ranker>;
}

const generative: ModelKind<GenerativeModel> = {
  checkSettings: parseSettings,
  train: (data, settings, monitor) => trainGenerative(data, parseSettings(settings), monitor),
  load: (file, options) => GenerativeRanker.load(file, options),
};

const kinds = new Map<string, ModelKind>([["generative", generative]]);

export function modelKind(name: string): ModelKind {
  const kind = kinds.get(name);
  if (kind) return kind;
  const names = [...kinds.keys()];
  const fix = didYouMean(name, names) || ` Use one of: ${names.join(", ")}.`;
  throw new InputError(`There is no kind of model "${name}".${fix}`);
}
