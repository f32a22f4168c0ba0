// All that the network is given about items: their content and their semantic IDs.

import { coOccurrenceVectors } from "../../semantic-ids/co-occurrence.js";
import { separateCollisions } from "../../semantic-ids/collisions.js";
import type { Fitting } from "../../semantic-ids/fitting.js";
import { indicesBelow, type Matrix } from "../../tensor/matrix.js";
import { createContentEncoder, fitContentSpace } from "../content/content.js";
import type { TrainingData } from "../training.js";
import type { FirstStage } from "./model.js";
import { tokenize } from "./tokenizer.js";

const CO_OCCURRENCE_WIDTH = 64;

export type PreparedItems = Omit<FirstStage, "vectors" | "learned" | "weights">;

export async function prepareItems(
  { contents, histories }: TrainingData,
  { settings, eventCounts }: Pick<FirstStage, "settings" | "eventCounts">,
  stage: (name: string) => Fitting,
): Promise<PreparedItems & { content: Matrix }> {
  const contentSpace = await fitContentSpace(contents, settings, stage("Learning words"));
  const encoder = await createContentEncoder(contentSpace);
  const { vectors: content, words } = await encoder
    .encode(contents, stage("Reading items").onProgress)
    .finally(() => encoder.release());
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
  const byPopularity = indicesBelow(contents.length)
    .filter((row) => eventCounts[row] > 0)
    .sort((a, b) => eventCounts[b] - eventCounts[a]);
  separateCollisions(codes, settings.levels, settings.codebookSize, byPopularity);
  return { settings, eventCounts, contentSpace, content, words, codes, codebooks };
}
