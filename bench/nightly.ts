// A training that continues from an earlier model, against a full one: its time and its figures.
// Usage: npm run bench:nightly -- SHOP_FOLDER [SHARE] [SPLIT]. Items and events have been imported
// into that folder. The earlier model lacks the latest SHARE of the events, 0.05 by default.

import { sumBy } from "es-toolkit/math";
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

interface Figures {
  seconds: number;
  recall: number;
  ndcg: number;
}

async function trainAndMeasure(
  name: string,
  histories: Histories,
  settings: Record<string, unknown>,
): Promise<{ file: TrainedFile; figures: Figures }> {
  const startMs = performance.now();
  const file = await trainOn(db, { kind: "generative", settings }, { ...data, histories }, {});
  const seconds = (performance.now() - startMs) / 1000;
  const { recall, ndcg } = await serveFile(db, file, data, new Set(), async (shop) => {
    const tally = new Tally(data.histories, scope, labelsOf(data.contents).labels);
    tally.add(
      await new Asker(shop, data, split).listerFor({ strategy: "BEAM" })(scope.cases, scope),
    );
    return tally.metrics();
  });
  const figures = { seconds, recall: recall[10].mean, ndcg: ndcg[10].mean };
  console.log(
    `${name}: ${seconds.toFixed(1)} s, Recall@10 ${figures.recall.toFixed(4)}, NDCG@10 ${figures.ndcg.toFixed(4)}`,
  );
  return { file, figures };
}

async function compare(seed: number): Promise<Record<"continued" | "full", Figures>> {
  console.log(`Seed ${seed}`);
  const { file } = await trainAndMeasure("The earlier model", before, { seed });
  const { id } = await saveModel(db, { ...file, catalogVersion: data.catalogVersion });
  try {
    const continued = await trainAndMeasure("Continued", today, { continueFrom: id });
    const full = await trainAndMeasure("A full training", today, { seed });
    return { continued: continued.figures, full: full.figures };
  } finally {
    await deleteModel(db, id);
  }
}

try {
  // One seed cannot settle a gap of a percent or two.
  const runs = [await compare(1), await compare(2), await compare(3)];
  for (const figure of ["seconds", "recall", "ndcg"] as const) {
    const ratio =
      sumBy(runs, ({ continued }) => continued[figure]) / sumBy(runs, ({ full }) => full[figure]);
    console.log(`Continued against full, ${figure}: ${ratio.toFixed(3)}`);
  }
} finally {
  await db.close();
}
