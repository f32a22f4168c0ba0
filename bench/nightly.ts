// A training that continues from an earlier model, against a full one: its time and its figures.
// Usage: npm run bench:nightly -- SHOP_FOLDER [SHARE] [SPLIT]. Items and events have been imported
// into that folder. The earlier model lacks the latest SHARE of the events, 0.05 by default.

import { type Histories, keepEvents } from "../src/models/histories.js";
import { openDatabase } from "../src/store/database/database.js";
import { deleteModel, saveModel } from "../src/store/models/models.js";
import { readTrainingData } from "../src/store/models/training-data.js";
import { indicesBelow } from "../src/tensor/matrix.js";
import { Asker } from "../src/training/evaluation/asker.js";
import { labelsOf } from "../src/training/evaluation/labels.js";
import { Tally } from "../src/training/evaluation/metrics.js";
import { scopesOf } from "../src/training/evaluation/scopes.js";
import { serveFile } from "../src/training/evaluation/served-model.js";
import { type SplitName, splitEvents } from "../src/training/evaluation/split.js";
import type { TrainedFile } from "../src/training/thread.js";
import { trainOn } from "../src/training/train-model.js";

const [folder, share = "0.05", splitName = "test"] = process.argv.slice(2);
if (!folder) throw new Error("Give a shop's data folder.");
const db = await openDatabase({ folder });
const data = await readTrainingData(db);
const split = splitEvents(data.histories, "leave-two-out", splitName as SplitName);
const [scope] = await scopesOf(db, data, split, {});

// A shop's events are numbered as they come, and a file's in any order.
const { seconds, numbers } = split.training;
const inTime = indicesBelow(numbers.length).sort(
  (a, b) => seconds[a] - seconds[b] || numbers[a] - numbers[b],
);
const today = { ...split.training, numbers: new Float64Array(numbers.length) };
for (const [place, event] of inTime.entries()) today.numbers[event] = place + 1;
const before = keepEvents(
  today,
  (event) => today.numbers[event] <= (1 - Number(share)) * inTime.length,
);

async function trainAndMeasure(
  name: string,
  histories: Histories,
  settings = {},
): Promise<TrainedFile> {
  const startMs = performance.now();
  const file = await trainOn(db, { kind: "generative", settings }, { ...data, histories }, {});
  const time = `${((performance.now() - startMs) / 1000).toFixed(1)} s`;
  await serveFile(db, file, data, new Set(), async (shop) => {
    const tally = new Tally(data.histories, scope, labelsOf(data.contents).labels);
    tally.add(
      await new Asker(shop, data, split).listerFor({ strategy: "BEAM" })(scope.cases, scope),
    );
    const { recall, ndcg } = tally.metrics();
    console.log(
      `${name}: ${time}, Recall@10 ${recall[10].mean.toFixed(4)}, NDCG@10 ${ndcg[10].mean.toFixed(4)}`,
    );
  });
  return file;
}

const earlier = await trainAndMeasure("The earlier model", before);
const { id } = await saveModel(db, { ...earlier, catalogVersion: data.catalogVersion });
try {
  await trainAndMeasure("Continued", today, { continueFrom: id });
  await trainAndMeasure("A full training", today);
} finally {
  await deleteModel(db, id);
  await db.close();
}
