// Trains a model on everything in the database, and stores it.

import type { Database } from "../catalog/database.js";
import { activateModel, type Model, saveModel } from "../catalog/models.js";
import { readTrainingData } from "../catalog/training-data.js";
import { type TrainingOptions, type TrainingTask, trainInThread } from "../workers/training.js";

export async function trainModel(
  db: Database,
  { activate, ...task }: Omit<TrainingTask, "data"> & { activate: boolean },
  options: TrainingOptions = {},
): Promise<Model> {
  const data = await readTrainingData(db);
  const trained = await trainInThread({ ...task, data }, options);
  const model = await saveModel(db, { ...trained, catalogVersion: data.catalogVersion });
  options.signal?.throwIfAborted();
  if (activate) await activateModel(db, model);
  return model;
}
