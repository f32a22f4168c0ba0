// The kinds of model, by the name that the command line and a model file give them.

import { didYouMean, InputError } from "../errors.js";
import { exportDiffRec } from "./kinds/diffrec/export.js";
import type { DiffRecModel } from "./kinds/diffrec/model.js";
import { loadDiffRec } from "./kinds/diffrec/serving.js";
import {
  diffRecSettings,
  parseSettings as parseDiffRecSettings,
} from "./kinds/diffrec/settings.js";
import { exportGenerative } from "./kinds/generative/export.js";
import type { GenerativeModel } from "./kinds/generative/model.js";
import { GenerativeServing } from "./kinds/generative/serving.js";
import { generativeSettings, parseSettings } from "./kinds/generative/settings.js";
import { exportGpt4Rec } from "./kinds/gpt4rec/export.js";
import type { Gpt4RecModel } from "./kinds/gpt4rec/model.js";
import { loadGpt4Rec } from "./kinds/gpt4rec/serving.js";
import {
  gpt4RecSettings,
  parseSettings as parseGpt4RecSettings,
} from "./kinds/gpt4rec/settings.js";
import type { ImportedModel } from "./kinds/imported/model.js";
import { ImportedServing } from "./kinds/imported/serving.js";
import { exportNova } from "./kinds/nova-bert/export.js";
import type { NovaModel } from "./kinds/nova-bert/model.js";
import { NovaServing } from "./kinds/nova-bert/serving.js";
import { novaSettings, parseSettings as parseNovaSettings } from "./kinds/nova-bert/settings.js";
import type { TrainedModel } from "./learning.js";
import type { ModelFile } from "./model-file.js";
import type { ServingModel, ServingOptions } from "./serving.js";
import type { Setting } from "./settings.js";

type Settings = Record<string, unknown>;

export interface ModelKind<Model extends TrainedModel = TrainedModel> {
  settings: Record<string, Setting<unknown>>;
  /** What its beam search makes. The options of one mean nothing to a kind that has none. */
  generates?: "codes" | "queries";
  /** Throws an InputError if a setting is unknown or out of range. */
  parseSettings(settings: Settings): object;
  load(file: ModelFile<Model>, options: ServingOptions): Promise<ServingModel>;
  /** Its files by name. `ids` names the item in each of the model's rows. */
  export(model: Model, ids: string[]): Record<string, Uint8Array | string>;
}

const generative: ModelKind<GenerativeModel> = {
  settings: generativeSettings,
  generates: "codes",
  parseSettings,
  load: (file, options) => GenerativeServing.load(file, options),
  export: exportGenerative,
};

const novaBert: ModelKind<NovaModel> = {
  settings: novaSettings,
  parseSettings: parseNovaSettings,
  load: (file) => NovaServing.load(file),
  export: exportNova,
};

const diffRec: ModelKind<DiffRecModel> = {
  settings: diffRecSettings,
  parseSettings: parseDiffRecSettings,
  load: loadDiffRec,
  export: exportDiffRec,
};

const gpt4Rec: ModelKind<Gpt4RecModel> = {
  settings: gpt4RecSettings,
  generates: "queries",
  parseSettings: parseGpt4RecSettings,
  load: loadGpt4Rec,
  export: exportGpt4Rec,
};

function refuseTraining(): never {
  throw new InputError("An imported model is trained elsewhere. Run: espalier model import");
}

const imported: ModelKind<ImportedModel> = {
  settings: {},
  parseSettings: refuseTraining,
  load: (file, options) => ImportedServing.load(file, options),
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
