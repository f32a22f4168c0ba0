// Trains the generative model: content vectors, then semantic IDs, then the network.

import { InputError } from "../../errors.js";
import { coOccurrenceVectors } from "../../semantic-ids/co-occurrence.js";
import { separateCollisions } from "../../semantic-ids/collisions.js";
import type { Fitting } from "../../semantic-ids/fitting.js";
import { indicesBelow } from "../../tensor/matrix.js";
import { quantizeMatrix } from "../../tensor/quantized.js";
import { Random } from "../../tensor/random.js";
import type { TrainingData, TrainingMonitor } from "../training.js";
import { countExamples, withExamples } from "./batches.js";
import { createContentEncoder, fitContentSpace } from "./content.js";
import { fitNetwork, type NetworkFitting } from "./fit-network.js";
import { encodeCatalog } from "./item-encoder.js";
import { type GenerativeModel, LEVELS } from "./model.js";
import { type GenerativeSettings, resolveSettings } from "./settings.js";
import { tokenize } from "./tokenizer.js";

/** Fixed, since the order of a sum, and so the model's last bits, can depend on it. */
const THREADS = 2;
const CO_OCCURRENCE_WIDTH = 64;

export async function trainGenerative(
  data: TrainingData,
  given: GenerativeSettings,
  monitor: TrainingMonitor,
): Promise<GenerativeModel> {
  const { contents } = data;
  if (data.histories.items.length === 0) {
    throw new InputError("There are no events to learn from. Run: espalier import events FILE");
  }
  const histories = withExamples(data.histories);
  const settings = resolveSettings(given, contents.length, countExamples(histories));
  const random = new Random(settings.seed);
  const stage = (name: string): Fitting & NetworkFitting => ({
    random,
    threads: THREADS,
    onProgress(done: number, total: number, loss?: number): void {
      monitor.checkCanceled();
      monitor.report({ stage: name, done, total, loss });
    },
  });

  const contentSpace = await fitContentSpace(
    contents,
    settings.contentWidth,
    stage("Learning words"),
  );
  const contentEncoder = await createContentEncoder(contentSpace);
  const content = await contentEncoder
    .encode(contents, stage("Reading items").onProgress)
    .finally(() => contentEncoder.release());
  const { codes, codebooks } = await tokenize(
    content,
    await coOccurrenceVectors(
      histories,
      contents.length,
      CO_OCCURRENCE_WIDTH,
      stage("Relating items"),
    ),
    settings,
    stage("Assigning IDs"),
  );
  const eventCounts = new Int32Array(contents.length);
  for (const row of data.histories.items) eventCounts[row]++;
  const byPopularity = indicesBelow(contents.length)
    .filter((row) => eventCounts[row] > 0)
    .sort((a, b) => eventCounts[b] - eventCounts[a]);
  separateCollisions(codes, LEVELS, settings.codebookSize, byPopularity);
  const { weights, learned } = await fitNetwork(
    histories,
    { content, codes, eventCounts },
    settings,
    stage("Training"),
  );

  const { codebookSize, width, historyLength } = settings;
  const model = {
    settings,
    levels: LEVELS,
    codebookSize,
    width,
    historyLength,
    codes,
    learned: await quantizeMatrix(learned),
    eventCounts,
    contentSpace,
    codebooks,
    weights,
  };
  const encoded = await encodeCatalog(model, content, stage("Encoding items").onProgress);
  return { ...model, ...encoded };
}
