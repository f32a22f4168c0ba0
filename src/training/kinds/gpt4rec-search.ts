// Chooses BM25's settings by a grid search, over the queries that the model writes for held-out events.

import type { LanguageModel } from "../../models/kinds/gpt4rec/model.js";
import { QueryWriter } from "../../models/kinds/gpt4rec/query-writer.js";
import { retrieve } from "../../models/kinds/gpt4rec/retrieval.js";
import { leastQueries } from "../../models/kinds/gpt4rec/serving.js";
import {
  stageOf,
  type TrainingMonitor,
  trainingThreads as threads,
} from "../../models/learning.js";
import type { Interest } from "../../models/serving.js";
import { Bm25, type Bm25Settings, defaultBm25 } from "../../search/bm25.js";
import { figuresAt, type HeldOut, seenBy } from "../validation.js";

// The defaults come first, and so win a tie.
const grid = { k1: [defaultBm25.k1, 0.4, 3], b: [defaultBm25.b, 0.25, 1] };

/** Also gives the position of each case's item under the best settings. */
export async function tuneSearch(
  model: LanguageModel,
  titles: (string | null)[],
  { histories, cases }: HeldOut,
  given: Partial<Bm25Settings>,
  monitor: TrainingMonitor,
): Promise<{ settings: Bm25Settings; positions: number[] }> {
  const onProgress = stageOf(monitor, "Tuning the search");
  const written: Interest[][] = [];
  const writer = await QueryWriter.compile(model, { threads });
  try {
    for (const { start, event } of cases) {
      const past = Array.from(histories.items.subarray(start, event), (row) => titles[row]);
      onProgress(written.push(await writer.write(past, leastQueries)), cases.length);
    }
  } finally {
    await writer.release();
  }
  const index = new Bm25();
  for (const [row, title] of titles.entries()) index.put(row, title);
  const valuesOf = (name: keyof Bm25Settings): number[] =>
    given[name] === undefined ? grid[name] : [given[name]];
  const trials = valuesOf("k1").flatMap((k1) =>
    valuesOf("b").map((b) => {
      onProgress(cases.length, cases.length);
      const positions = cases.map((one, at) => {
        const seen = seenBy(histories, one);
        const isAllowed = (row: number): boolean => !seen.has(row);
        const found = retrieve({ index, settings: { k1, b }, isAllowed }, written[at], 10);
        return found.findIndex(({ item }) => item === histories.items[one.event]);
      });
      return { settings: { k1, b }, positions, ndcg: figuresAt(10, positions).ndcg };
    }),
  );
  return trials.reduce((best, trial) => (trial.ndcg > best.ndcg ? trial : best));
}
