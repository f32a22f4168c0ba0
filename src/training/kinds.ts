// Trains a model of any kind, by the name that `models/kinds.ts` gives it.

import { parseGenerativeSettings } from "../models/kinds/generative/settings.js";
import type { TrainedModel, TrainingData, TrainingMonitor } from "../models/learning.js";
import { trainWithRanker } from "./advisers.js";
import { trainGenerative } from "./kinds/generative.js";

export async function trainKind(
  kind: string,
  data: TrainingData,
  given: Record<string, unknown>,
  monitor: TrainingMonitor,
): Promise<TrainedModel> {
  return kind === "generative"
    ? trainGenerative(data, parseGenerativeSettings(given), monitor)
    : trainWithRanker(kind, data, given, monitor);
}
