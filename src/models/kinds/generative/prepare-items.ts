// All that the network is given about items: their content and their semantic IDs.

import { codeUse } from "../../../semantic-ids/code-use.js";
import { countCollisions, separateCollisions } from "../../../semantic-ids/collisions.js";
import type { Fitting } from "../../../semantic-ids/fitting.js";
import { levelSizes } from "../../../semantic-ids/tokenizer.js";
import { indicesBelow, type Matrix } from "../../../tensor/matrix.js";
import { Random } from "../../../tensor/random.js";
import { encodeContents, fitContentSpace } from "../../content/content.js";
import {
  type CodeReport,
  stageOf,
  type TrainingData,
  type TrainingMonitor,
  trainingThreads,
} from "../../learning.js";
import type { FirstStage } from "./model.js";
import { parseGenerativeSettings, resolveSettings } from "./settings.js";
import { applyTokenizer, type Tokenized, tokenize } from "./tokenizer.js";

export type PreparedItems = Omit<FirstStage, "vectors" | "learned" | "weights">;

/** Fits only a tokenizer, for when no network is to be trained on its IDs. */
export function prepareAlone(
  data: TrainingData,
  given: Record<string, unknown>,
  monitor: TrainingMonitor,
): ReturnType<typeof prepareItems> {
  const itemCount = data.contents.length;
  const settings = resolveSettings(parseGenerativeSettings(given), itemCount, 1);
  const eventCounts = new Int32Array(itemCount);
  return prepareItems(data, { settings, eventCounts }, new Random(settings.seed), monitor);
}

export async function prepareItems(
  data: TrainingData,
  { settings, eventCounts }: Pick<FirstStage, "settings" | "eventCounts">,
  random: Random,
  monitor: TrainingMonitor,
): Promise<PreparedItems & { content: Matrix; codeReport: CodeReport }> {
  const stage = (name: string): Fitting => ({
    random,
    threads: trainingThreads,
    onProgress: stageOf(monitor, name),
  });
  const { contents, storedTokenizer } = data;
  const contentSpace = await fitContentSpace(contents, settings, stage("Learning words"));
  const reading = stage("Reading items");
  const { vectors: content, words } = await encodeContents(contentSpace, contents, reading);
  let tokenized: Tokenized;
  if (storedTokenizer) {
    const { tokenizer } = storedTokenizer;
    const fitting = stage("Assigning IDs");
    const { vectors } = await encodeContents(storedTokenizer.contentSpace, contents, fitting);
    tokenized = { tokenizer, codes: await applyTokenizer(tokenizer, vectors, fitting) };
  } else tokenized = await tokenize(data, content, { settings, eventCounts }, stage);

  const { codes, tokenizer } = tokenized;
  const sizes = levelSizes(tokenizer);
  const [idLength, codeCount] = [sizes.length, Math.max(...sizes)];
  const codeReport = { use: codeUse(codes, sizes), collisions: countCollisions(codes, idLength) };
  if (!data.givenCodes) {
    const byPopularity = indicesBelow(contents.length)
      .filter((row) => eventCounts[row] > 0)
      .sort((a, b) => eventCounts[b] - eventCounts[a]);
    separateCollisions(codes, idLength, codeCount, byPopularity);
  }
  return {
    settings: { ...settings, levels: idLength, codebookSize: codeCount },
    eventCounts,
    contentSpace,
    content,
    words,
    codes,
    tokenizer,
    tokenizerSpace: storedTokenizer?.contentSpace,
    codeReport,
  };
}
