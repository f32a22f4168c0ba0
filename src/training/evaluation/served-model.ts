// Trains a model on a split, and puts it in service for an evaluation.

import { modelFormat } from "../../models/model-file.js";
import { Shop } from "../../shop/shop.js";
import type { Database } from "../../store/database/database.js";
import type { CatalogTrainingData } from "../../store/models/training-data.js";
import { indicesBelow } from "../../tensor/matrix.js";
import type { TrainedFile, TrainingOptions } from "../thread.js";
import { type ModelTask, trainOn } from "../train-model.js";
import type { Split } from "./split.js";

export const modelId = "under-evaluation";

/** Calls `measure` while the model is served, and gives the facts of its training. */
export async function serveOnSplit(
  db: Database,
  task: ModelTask,
  data: CatalogTrainingData,
  { training, newItems }: Pick<Split, "training" | "newItems">,
  monitor: TrainingOptions,
  measure: (shop: Shop) => Promise<void>,
): Promise<Omit<TrainedFile, "bytes"> & { seconds: number }> {
  const withheld = newItems?.withheld ?? new Set();
  const startMs = performance.now();
  const known = withoutRows({ ...data, histories: training }, withheld);
  const { bytes, ...trained } = await trainOn(db, task, known, monitor);
  const seconds = (performance.now() - startMs) / 1000;
  await serveFile(db, { ...trained, bytes }, data, withheld, measure);
  return { ...trained, seconds };
}

/** The `withheld` rows come to the model as new items. */
export async function serveFile<Result>(
  db: Database,
  { bytes, ...trained }: TrainedFile,
  data: CatalogTrainingData,
  withheld: Set<number>,
  measure: (shop: Shop) => Promise<Result>,
): Promise<Result> {
  const record = {
    id: modelId,
    kind: trained.kind,
    settings: trained.settings,
    report: null,
    formatVersion: modelFormat,
    catalogVersion: BigInt(data.catalogVersion),
    complete: true,
    createdAt: new Date(),
    activatedAt: null,
    wantedUntil: null,
  };
  const shop = await Shop.open(db, { unsaved: { record, bytes } });
  const arrivals = Array.from(withheld, (row) => ({
    item: data.itemNumbers[row],
    content: data.contents[row],
  }));
  try {
    await shop.models.use(modelId, async (model) =>
      model?.client.update({ reworded: arrivals, removed: [] }),
    );
    return await measure(shop);
  } finally {
    await shop.close();
  }
}

function withoutRows(data: CatalogTrainingData, withheld: Set<number>): CatalogTrainingData {
  const kept = indicesBelow(data.contents.length).filter((row) => !withheld.has(row));
  const newRows = new Int32Array(data.contents.length);
  for (const [at, row] of kept.entries()) newRows[row] = at;
  return {
    ...data,
    contents: Array.from(kept, (row) => data.contents[row]),
    ids: Array.from(kept, (row) => data.ids[row]),
    itemNumbers: kept.map((row) => data.itemNumbers[row]),
    histories: { ...data.histories, items: data.histories.items.map((row) => newRows[row]) },
  };
}
