// How each kind of model is trained, by the name that `models/kinds.ts` gives it.

import { modelKind } from "../models/kinds.js";
import type { TrainedModel, TrainingData, TrainingMonitor } from "../models/learning.js";
import { trainDiffRec } from "./kinds/diffrec.js";
import { trainGenerative } from "./kinds/generative.js";
import { trainGpt4Rec } from "./kinds/gpt4rec.js";
import { trainNova } from "./kinds/nova-bert.js";

/** Each takes the settings that its kind has parsed. */
type Recipe = (
  data: TrainingData,
  settings: never,
  monitor: TrainingMonitor,
) => Promise<TrainedModel>;

const recipes: Record<string, Recipe> = {
  generative: trainGenerative,
  "nova-bert": trainNova,
  diffrec: trainDiffRec,
  gpt4rec: trainGpt4Rec,
};

export async function trainKind(
  kind: string,
  data: TrainingData,
  given: Record<string, unknown>,
  monitor: TrainingMonitor,
): Promise<TrainedModel> {
  const settings = modelKind(kind).parseSettings(given);
  return recipes[kind](data, settings as never, monitor);
}
