// Trains a model of any kind, by the name that `models/kinds.ts` gives it.

import { InputError } from "../errors.js";
import { isDueAfresh, obstacleIn } from "../models/kinds/generative/lineage.js";
import { parseGenerativeSettings } from "../models/kinds/generative/settings.js";
import type { TrainedModel, TrainingData, TrainingMonitor } from "../models/learning.js";
import { readModelFile } from "../models/model-file.js";
import { trainWithRanker } from "./advisers.js";
import { trainGenerative } from "./kinds/generative.js";
import { type ContinuableModel, continueGenerative } from "./kinds/generative-continued.js";

export async function trainKind(
  kind: string,
  data: TrainingData,
  settings: Record<string, unknown>,
  monitor: TrainingMonitor,
): Promise<TrainedModel> {
  if (kind !== "generative") return trainWithRanker(kind, data, settings, monitor);
  const given = parseGenerativeSettings(settings);
  const { earlier, histories, contents } = data;
  if (earlier) {
    const file = readModelFile<ContinuableModel>(earlier.bytes);
    const obstacle = obstacleIn(file.model, histories);
    const isNamed = given.continueFrom !== "auto";
    if (obstacle && isNamed)
      throw new InputError(
        `The model "${earlier.id}" cannot be continued, since ${obstacle}. Leave out "continueFrom", or set it to auto.`,
      );
    if (
      !obstacle &&
      (isNamed || !isDueAfresh(file.model.lineage, given, contents.length, histories))
    )
      return continueGenerative({ ...data, earlier }, file, monitor);
  }
  return trainGenerative(data, { ...given, continueFrom: "none" }, monitor);
}
