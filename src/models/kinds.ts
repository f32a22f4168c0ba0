// The kinds of model, by the name that the command line and a model file give them.

import { didYouMean, InputError } from "../errors.js";
import { exportDiffRec } from "./diffrec/export.js";
import type { DiffRecModel } from "./diffrec/model.js";
import { loadDiffRec } from "./diffrec/ranker.js";
import { diffRecSettings, parseSettings as parseDiffRecSettings } from "./diffrec/settings.js";
import { trainDiffRec } from "./diffrec/train.js";
import { exportGenerative } from "./generative/export.js";
import type { GenerativeModel } from "./generative/model.js";
import { GenerativeRanker } from "./generative/ranker.js";
import { generativeSettings, parseSettings } from "./generative/settings.js";
import { trainGenerative } from "./generative/train.js";
import { exportGpt4Rec } from "./gpt4rec/export.js";
import type { Gpt4RecModel } from "./gpt4rec/model.js";
import { loadGpt4Rec } from "./gpt4rec/ranker.js";
import { gpt4RecSettings, parseSettings as parseGpt4RecSettings } from "./gpt4rec/settings.js";
import { trainGpt4Rec } from "./gpt4rec/train.js";
import type { ImportedModel } from "./imported/model.js";
import { ImportedRanker } from "./imported/ranker.js";
import type { ModelFile } from "./model-file.js";
import { exportNova } from "./nova-bert/export.js";
import type { NovaModel } from "./nova-bert/model.js";
import { NovaRanker } from "./nova-bert/ranker.js";
import { novaSettings, parseSettings as parseNovaSettings } from "./nova-bert/settings.js";
import { trainNova } from "./nova-bert/train.js";
import type { Ranker, RankerOptions } from "./ranker.js";
import type { Setting } from "./settings.js";
import type { TrainedModel, TrainingData, TrainingMonitor } from "./training.js";

type Settings = Record<string, unknown>;

export interface ModelKind<Model extends TrainedModel = TrainedModel> {
  settings: Record<string, Setting<unknown>>;
  /** What its beam search makes. The options of one mean nothing to a kind that has none. */
  generates?: "codes" | "queries";
  /** Throws an InputError if a setting is unknown or out of range. */
  checkSettings(settings: Settings): void;
  train(data: TrainingData, settings: Settings, monitor: TrainingMonitor): Promise<Model>;
  load(file: ModelFile<Model>, options: RankerOptions): Promise<Ranker>;
  /** Its files by name. `ids` names the item in each of the model's rows. */
  export(model: Model, ids: string[]): Record<string, Uint8Array | string>;
}

const generative: ModelKind<GenerativeModel> = {
  settings: generativeSettings,
  generates: "codes",
  checkSettings: parseSettings,
  train: (data, settings, monitor) => trainGenerative(data, parseSettings(settings), monitor),
  load: (file, options) => GenerativeRanker.load(file, options),
  export: exportGenerative,
};

const novaBert: ModelKind<NovaModel> = {
  settings: novaSettings,
  checkSettings: parseNovaSettings,
  train: (data, settings, monitor) => trainNova(data, parseNovaSettings(settings), monitor),
  load: (file) => NovaRanker.load(file),
  export: exportNova,
};

const diffRec: ModelKind<DiffRecModel> = {
  settings: diffRecSettings,
  checkSettings: parseDiffRecSettings,
  train: (data, settings, monitor) => trainDiffRec(data, parseDiffRecSettings(settings), monitor),
  load: loadDiffRec,
  export: exportDiffRec,
};

const gpt4Rec: ModelKind<Gpt4RecModel> = {
  settings: gpt4RecSettings,
  generates: "queries",
  checkSettings: parseGpt4RecSettings,
  train: (data, settings, monitor) => trainGpt4Rec(data, parseGpt4RecSettings(settings), monitor),
  load: loadGpt4Rec,
  export: exportGpt4Rec,
};

function refuseTraining(): never {
  throw new InputError("An imported model is trained elsewhere. Run: espalier model import");
}

const imported: ModelKind<ImportedModel> = {
  settings: {},
  checkSettings: refuseTraining,
  train: refuseTraining,
  load: (file, options) => ImportedRanker.load(file, options),
  export: ({ files }) => files,
};

const trainable = new Map<string, ModelKind>([
  ["generative", generative],
  ["nova-bert", novaBert],
  ["diffrec", diffRec],
  ["gpt4rec", gpt4Rec],
]);
const kinds = new Map<string, ModelKind>([...trainable, ["imported", imported]]);

export function modelKind(name: string): ModelKind {
  const kind = kinds.get(name);
  if (kind) return kind;
  const names = [...trainable.keys()];
  const fix = didYouMean(name, names) || ` Use one of: ${names.join(", ")}.`;
  throw new InputError(`There is no kind of model "${name}".${fix}`);
}
