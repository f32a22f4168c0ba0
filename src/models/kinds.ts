// The kinds of model, by the name that the command line and a model file give them.

import { didYouMean, InputError } from "../errors.js";
import { exportDiffRec } from "./kinds/diffrec/export.js";
import { loadDiffRec } from "./kinds/diffrec/serving.js";
import { diffRecSettings, parseDiffRecSettings } from "./kinds/diffrec/settings.js";
import { exportGenerative } from "./kinds/generative/export.js";
import type { GenerativeModel } from "./kinds/generative/model.js";
import { loadGenerative } from "./kinds/generative/serving.js";
import { generativeSettings, parseGenerativeSettings } from "./kinds/generative/settings.js";
import { exportGpt4Rec } from "./kinds/gpt4rec/export.js";
import { loadGpt4Rec } from "./kinds/gpt4rec/serving.js";
import { gpt4RecSettings, parseGpt4RecSettings } from "./kinds/gpt4rec/settings.js";
import type { ImportedModel } from "./kinds/imported/model.js";
import { loadImported } from "./kinds/imported/serving.js";
import { exportNova } from "./kinds/nova-bert/export.js";
import { loadNova } from "./kinds/nova-bert/serving.js";
import { novaSettings, parseNovaSettings } from "./kinds/nova-bert/settings.js";
import type { TrainedModel } from "./learning.js";
import type { ExportedFiles, ModelFile } from "./model-file.js";
import { withAdviser } from "./ranker/advice.js";
import { loadRankerAlone, type StoredRanker } from "./ranker/ranker-alone.js";
import type { RankedModel, ServingModel, ServingOptions } from "./serving.js";
import type { Setting } from "./settings.js";

export interface ModelKind {
  settings: Record<string, Setting<unknown>>;
  /** What its beam search makes. The options of one mean nothing to a kind that has none. */
  generates?: "codes" | "queries";
  /** Throws an InputError if a setting is unknown or out of range. */
  parseSettings(settings: Record<string, unknown>): object;
  load(file: ModelFile<TrainedModel>, options: ServingOptions): Promise<ServingModel>;
  /** `ids` names the item in each of the model's rows. */
  export(model: TrainedModel, ids: string[]): ExportedFiles;
}

const trainable: Record<string, ModelKind> = {
  generative: {
    settings: generativeSettings,
    generates: "codes",
    parseSettings: parseGenerativeSettings,
    load: loadGenerative,
    export: exportGenerative,
  },
  "nova-bert": {
    settings: novaSettings,
    parseSettings: parseNovaSettings,
    load: loadNova,
    export: exportNova,
  },
  diffrec: {
    settings: diffRecSettings,
    parseSettings: parseDiffRecSettings,
    load: loadDiffRec,
    export: exportDiffRec,
  },
  gpt4rec: {
    settings: gpt4RecSettings,
    generates: "queries",
    parseSettings: parseGpt4RecSettings,
    load: loadGpt4Rec,
    export: exportGpt4Rec,
  },
};

const imported: ModelKind = {
  settings: {},
  parseSettings(): never {
    throw new InputError("An imported model is trained elsewhere. Run: espalier model import");
  },
  load: loadImported,
  export: ({ files }: ImportedModel) => files,
};

export function modelKind(name: string): ModelKind {
  if (name === "imported") return imported;
  if (Object.hasOwn(trainable, name)) return trainable[name];
  const names = Object.keys(trainable);
  const fix = didYouMean(name, names) || ` Use one of: ${names.join(", ")}.`;
  throw new InputError(`There is no kind of model "${name}".${fix}`);
}

/** The model of a file, joined with its ranker or its adviser. */
export async function loadModel(
  file: ModelFile<TrainedModel & Pick<GenerativeModel, "adviser"> & { ranker?: StoredRanker }>,
  options: ServingOptions,
): Promise<ServingModel> {
  const { ranker, adviser } = file.model;
  const own = await modelKind(file.kind).load(file, options);
  if (ranker)
    return withAdviser(await loadRankerAlone(ranker, file.itemNumbers, own.recommend), own);
  if (!adviser) return own;
  const second = await modelKind(adviser.kind).load({ ...file, ...adviser }, options);
  return withAdviser(own as RankedModel, second);
}
