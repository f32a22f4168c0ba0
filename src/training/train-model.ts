// Trains a model on what is in the database, and stores it.

import { noHistories } from "../models/histories.js";
import { watchForLoss } from "../store/database/change-log.js";
import type { Database } from "../store/database/database.js";
import { type Model, saveModel } from "../store/models/models.js";
import { rollOut } from "../store/models/processes.js";
import {
  type CatalogTrainingData,
  readItemData,
  readTrainingData,
} from "../store/models/training-data.js";
import { withNamedInputs } from "./named-inputs.js";
import {
  type FittedTokenizer,
  inThread,
  type TrainedFile,
  type TrainingOptions,
} from "./thread.js";

export interface ModelTask {
  kind: string;
  settings: Record<string, unknown>;
}

export async function trainModel(
  db: Database,
  { activate, ...task }: ModelTask & { activate: boolean },
  options: TrainingOptions = {},
): Promise<Model> {
  const data = await readTrainingData(db);
  const checkNothingLost = await watchForLoss(db);
  const trained = await trainOn(db, task, data, options);
  // The model knows items by numbers and a version, which a failover may have given out again.
  await checkNothingLost();
  const model = await saveModel(db, { ...trained, catalogVersion: data.catalogVersion });
  options.signal?.throwIfAborted();
  if (activate) await rollOut(db, model, options.signal);
  return model;
}

export async function trainOn(
  db: Database,
  task: ModelTask,
  catalog: CatalogTrainingData,
  options: TrainingOptions,
): Promise<TrainedFile> {
  const data = await withNamedInputs(db, catalog, task.settings);
  return inThread((thread, canceled) => thread.train({ ...task, data }, canceled), options);
}

/** From the items alone, so that it knows nothing of any event that a model is later tested on. */
export async function fitTokenizer(
  db: Database,
  settings: ModelTask["settings"],
  options: TrainingOptions,
): Promise<FittedTokenizer> {
  const items = { ...(await readItemData(db)), histories: noHistories };
  const data = await withNamedInputs(db, items, settings);
  return inThread((thread, canceled) => thread.tokenize({ settings, data }, canceled), options);
}
