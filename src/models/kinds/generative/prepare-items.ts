// What a model knows of items beside their events: their content, and their semantic IDs.

import { codeUse } from "../../../semantic-ids/code-use.js";
import { countCollisions, separateCollisions } from "../../../semantic-ids/collisions.js";
import type { Fitting } from "../../../semantic-ids/fitting.js";
import { suitedTo } from "../../../semantic-ids/recentering.js";
import { levelSizes } from "../../../semantic-ids/tokenizer.js";
import { indicesBelow, type Matrix, takeRows } from "../../../tensor/matrix.js";
import { Random } from "../../../tensor/random.js";
import { encodeContents, fitContentSpace } from "../../content/content.js";
import {
  type CodeReport,
  stageOf,
  type TrainingData,
  type TrainingMonitor,
  trainingThreads,
} from "../../learning.js";
import type { FirstStage, TrainedNetwork } from "./model.js";
import { parseGenerativeSettings, type ResolvedSettings, resolveSettings } from "./settings.js";
import { applyTokenizer, type Tokenized, tokenize, tokenizeVectors } from "./tokenizer.js";

export type PreparedItems = Omit<TrainedNetwork, "vectors" | "learned" | "weights"> & {
  content: Matrix;
};
export type SemanticIds = Pick<
  FirstStage,
  "settings" | "codes" | "tokenizer" | "tokenizerSpace"
> & { codeReport: CodeReport };

const itemsForCenter = 4_096;

function fittingFor(random: Random, monitor: TrainingMonitor): (stage: string) => Fitting {
  return (stage) => ({ random, threads: trainingThreads, onProgress: stageOf(monitor, stage) });
}

/** Fits only a tokenizer, for when no network is to be trained on its IDs. */
export async function prepareAlone(
  data: TrainingData,
  given: Record<string, unknown>,
  monitor: TrainingMonitor,
): Promise<PreparedItems & SemanticIds> {
  const itemCount = data.contents.length;
  const settings = resolveSettings(parseGenerativeSettings(given), itemCount, 1);
  const random = new Random(settings.seed);
  const items = await prepareItems(
    data,
    { settings, eventCounts: new Int32Array(itemCount) },
    random,
    monitor,
  );
  return { ...items, ...(await idsOfContent(data, items, random, monitor)) };
}

export async function prepareItems(
  { contents }: TrainingData,
  { settings, eventCounts }: Pick<FirstStage, "settings" | "eventCounts">,
  random: Random,
  monitor: TrainingMonitor,
): Promise<PreparedItems> {
  const stage = fittingFor(random, monitor);
  const contentSpace = await fitContentSpace(contents, settings, stage("Learning words"));
  const { vectors: content, words } = await encodeContents(
    contentSpace,
    contents,
    stage("Reading items"),
  );
  return { settings, eventCounts, contentSpace, content, words };
}

/** Whether the IDs have to wait for the network. */
export function learnsIds(
  { storedTokenizer, givenCodes }: TrainingData,
  { tokenizer }: ResolvedSettings,
): boolean {
  return tokenizer === "learned" && !storedTokenizer && !givenCodes;
}

export async function idsOfContent(
  data: TrainingData,
  items: PreparedItems,
  random: Random,
  monitor: TrainingMonitor,
): Promise<SemanticIds> {
  const stage = fittingFor(random, monitor);
  if (!data.storedTokenizer)
    return finished(
      await tokenize(data, items.content, items, stage),
      items,
      data.givenCodes !== undefined,
    );
  const { tokenizer: stored, contentSpace, hasSeenEvents } = data.storedTokenizer;
  const fitting = stage("Assigning IDs");
  const { vectors } = await encodeContents(contentSpace, data.contents, fitting);
  const sample = takeRows(vectors, random.sample(vectors.shape[0], itemsForCenter));
  const tokenizer = { ...(await suitedTo(stored, sample)), hasSeenEvents };
  const codes = await applyTokenizer(tokenizer, vectors, fitting);
  return { ...finished({ tokenizer, codes }, items), tokenizerSpace: contentSpace };
}

export async function idsOfVectors(
  network: TrainedNetwork,
  content: Matrix,
  random: Random,
  monitor: TrainingMonitor,
): Promise<SemanticIds> {
  return finished(
    await tokenizeVectors(network, content, fittingFor(random, monitor)("Assigning IDs")),
    network,
  );
}

interface ContinuedItems extends Pick<TrainingData, "contents"> {
  /** Each item's row in the earlier model, or -1. */
  rows: Int32Array;
  eventCounts: Int32Array;
  content: Matrix;
}

/**
 * The IDs under which the earlier model serves these items. Only an item that has had its first
 * events since, and shares its ID with another, moves to a free last code.
 */
export async function idsThatStay(
  earlier: FirstStage,
  { rows, eventCounts, content, contents }: ContinuedItems,
  fitting: Fitting,
): Promise<Pick<FirstStage, "codes" | "tokenizer" | "tokenizerSpace">> {
  const { tokenizer, tokenizerSpace } = earlier;
  const { levels, codebookSize } = earlier.settings;
  const all = indicesBelow(rows.length);
  const hadEvents = (row: number): boolean => rows[row] >= 0 && earlier.eventCounts[rows[row]] > 0;
  const [known, others] = [all.filter(hadEvents), all.filter((row) => !hadEvents(row))];
  const theirContent = tokenizerSpace
    ? (
        await encodeContents(
          tokenizerSpace,
          Array.from(others, (row) => contents[row]),
          fitting,
        )
      ).vectors
    : takeRows(content, others);
  const theirCodes = await applyTokenizer(tokenizer, theirContent, fitting);
  const codes = new Int32Array(rows.length * levels);
  const copy = (from: Int32Array, at: number, row: number): void =>
    codes.set(from.subarray(at * levels, (at + 1) * levels), row * levels);
  for (const row of known) copy(earlier.codes, rows[row], row);
  for (const [at, row] of others.entries()) copy(theirCodes, at, row);
  separateCollisions(
    codes,
    levels,
    codebookSize,
    others.filter((row) => eventCounts[row] > 0),
    known,
  );
  return { codes, tokenizer, tokenizerSpace };
}

/** Gives each item with events an ID of its own, unless the IDs are to stay as they were given. */
function finished(
  { codes, tokenizer }: Tokenized,
  { settings, eventCounts }: Pick<FirstStage, "settings" | "eventCounts">,
  areGiven = false,
): SemanticIds {
  const sizes = levelSizes(tokenizer);
  const [levels, codebookSize] = [sizes.length, Math.max(...sizes.slice(sizes.length > 1 ? 1 : 0))];
  const codeReport = { use: codeUse(codes, sizes), collisions: countCollisions(codes, levels) };
  if (!areGiven) {
    const byPopularity = indicesBelow(eventCounts.length)
      .filter((row) => eventCounts[row] > 0)
      .sort((a, b) => eventCounts[b] - eventCounts[a]);
    separateCollisions(codes, levels, codebookSize, byPopularity);
  }
  return {
    settings: { ...settings, levels, codebookSize, firstCodebookSize: sizes[0] },
    codes,
    tokenizer,
    codeReport,
  };
}
