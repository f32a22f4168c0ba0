// Trains a model on what is in the database, and stores it.

import { lastNumberIn, noHistories } from "../models/histories.js";
import { watchForLoss } from "../store/database/change-log.js";
import type { Database } from "../store/database/database.js";
import { type Model, saveModel } from "../store/models/models.js";
import { rollOut } from "../store/models/processes.js";
import {
  type CatalogTrainingData,
  readItemData,
  readTrainingData,
} from "../store/models/training-data.js";
import { scanOtherItems } from "../store/models/training-items.js";
import { withNamedInputs } from "./named-inputs.js";
import { checkRoomToTrain, mostLearned } from "./room.js";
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
  const mostItems = mostLearned(db, task.kind, task.settings);
  await checkRoomToTrain(db, mostItems);
  const data = await readTrainingData(db, mostItems);
  const checkNothingLost = await watchForLoss(db);
  const trained = await trainOn(db, task, data, options);
  // The model knows items by numbers and a version, which a failover may have given out again.
  await checkNothingLost();
  const report = trained.report && {
    ...trained.report,
    lastEventNumber: lastNumberIn(data.histories),
  };
  const model = await saveModel(db, { ...trained, report, catalogVersion: data.catalogVersion });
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
  const others = readingAhead(scanOtherItems(db, catalog));
  return inThread((thread, canceled) => thread.train({ ...task, data }, canceled), options, others);
}

/** From the first call on, the next page is read while the one before is in use. */
function readingAhead<Page>(pages: AsyncGenerator<Page>): () => Promise<Page | undefined> {
  let ahead: Promise<IteratorResult<Page>> | undefined;
  return async () => {
    const { value } = await (ahead ?? pages.next());
    ahead = pages.next();
    // Its failure is thrown by the next call, if there is one.
    ahead.catch(() => {});
    return value;
  };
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
