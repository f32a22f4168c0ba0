// Gives items their semantic IDs, by the tokenizer that the settings choose.

import { mapValues } from "es-toolkit/object";
import { codeCountAt } from "../../../engine/sort.js";
import { InputError } from "../../../errors.js";
import { coOccurrenceVectors } from "../../../semantic-ids/co-occurrence.js";
import { fitAutoencoder } from "../../../semantic-ids/fit-autoencoder.js";
import type { Fitting } from "../../../semantic-ids/fitting.js";
import { centersOfCodes, fitCodebooks, quantize } from "../../../semantic-ids/residual-k-means.js";
import { codesOf, type Tokenizer } from "../../../semantic-ids/tokenizer.js";
import { Graph, type Value } from "../../../tensor/graph.js";
import { unitLength } from "../../../tensor/layers.js";
import {
  indicesBelow,
  type Matrix,
  matrixOf,
  rowRange,
  takeColumns,
  takeRows,
} from "../../../tensor/matrix.js";
import { concat, mul } from "../../../tensor/ops.js";
import { floatRows } from "../../../tensor/quantized.js";
import type { Random } from "../../../tensor/random.js";
import { intsOf, runOnce, type SessionOptions, withSession } from "../../../tensor/session.js";
import type { TrainingData } from "../../learning.js";
import { domainsOf } from "./domains.js";
import type { FirstStage, TrainedNetwork } from "./model.js";
import type { ResolvedSettings } from "./settings.js";

const [SAMPLE_SIZE, MOST_VECTORS] = [32_768, 24_576];
const ITEMS_PER_RUN = 4_096;
const CO_OCCURRENCE_WIDTH = 64;

export interface Tokenized {
  codes: Int32Array; // [row, level]
  /** It needs only an item's content, so it can give codes to items that have no events. */
  tokenizer: Tokenizer;
}

export async function tokenize(
  { contents, histories, givenCodes }: TrainingData,
  content: Matrix, // [row, content]
  { settings, eventCounts }: Pick<FirstStage, "settings" | "eventCounts">,
  stage: (name: string) => Fitting,
): Promise<Tokenized> {
  const fitting = stage("Assigning IDs");
  const allRows = indicesBelow(contents.length);
  if (givenCodes) return followCodes(givenCodes, content, fitting);
  // With no network to learn from, "learned" is k-means on the content.
  if (settings.tokenizer === "k-means" || settings.tokenizer === "learned") {
    const coOccurrence = await coOccurrenceVectors(
      histories,
      contents.length,
      CO_OCCURRENCE_WIDTH,
      stage("Relating items"),
    );
    const tokenized = await byKMeans(content, coOccurrence, settings, fitting);
    return withUnwantedAsNew(tokenized, content, eventCounts, fitting);
  }
  const isMixture = settings.tokenizer === "unitok";
  const domains = isMixture ? domainsOf(contents, settings.domain) : [allRows];
  const { levels, codebookSize, activeExperts, tokenizerSteps: steps } = settings;
  const experts = settings.experts || domains.length;
  if (isMixture && activeExperts > experts) {
    throw new InputError(
      `The setting "activeExperts" is ${activeExperts}, but there are only ${experts} experts. Lower it, or set "experts".`,
    );
  }
  const routing = isMixture ? { experts, activeExperts } : { experts: 0, activeExperts: 0 };
  const mixture = { levels, codebookSize, ...routing };
  const calibrationWeight = isMixture ? settings.calibrationWeight : 0;
  const autoencoder = { ...mixture, steps, calibrationWeight };
  const weights = await fitAutoencoder(content, domains, autoencoder, fitting);
  const tokenizer: Tokenizer = { kind: "autoencoder", mixture, weights };
  return { tokenizer, codes: await applyTokenizer(tokenizer, content, fitting) };
}

/** Clusters the vectors that the network has learned, so that items with one code are wanted after the same histories. */
export async function tokenizeVectors(
  { settings, eventCounts, vectors, weights }: TrainedNetwork,
  content: Matrix, // [row, content]
  fitting: Fitting,
): Promise<Tokenized> {
  const sample = floatRows(vectors, sampleOfItems(eventCounts, fitting.random));
  const codebooks = await fitCodebooks(sample, sizesOf(settings), fitting);
  const rows = indicesBelow(eventCounts.length);
  const codes = new Int32Array(rows.length * codebooks.length);
  // A large catalog's vectors are never held as floats all at once.
  for (let first = 0; first < rows.length; first += SAMPLE_SIZE) {
    const some = floatRows(vectors, rows.subarray(first, first + SAMPLE_SIZE));
    codes.set(
      await applyTokenizer({ kind: "centers", codebooks }, some, fitting),
      first * codebooks.length,
    );
  }
  const tokenizer: Tokenizer = {
    kind: "learned",
    codebooks,
    projection: weights.content,
    origin: weights.origin,
  };
  return withUnwantedAsNew({ codes, tokenizer }, content, eventCounts, fitting);
}

/** Those with events come first, since the decoder must tell them apart. */
export function sampleOfItems(eventCounts: Int32Array, random: Random): Int32Array {
  const shuffled = random.sample(eventCounts.length);
  return shuffled
    .sort((a, b) => Math.sign(eventCounts[b]) - Math.sign(eventCounts[a]))
    .slice(0, MOST_VECTORS);
}

function sizesOf(settings: ResolvedSettings): number[] {
  return Array.from({ length: settings.levels }, (_, level) => codeCountAt(settings, level));
}

/** Events say nothing of an item that has none, so it gets the codes that a new item would. */
async function withUnwantedAsNew(
  { codes, tokenizer }: Tokenized,
  content: Matrix,
  eventCounts: Int32Array,
  fitting: Fitting,
): Promise<Tokenized> {
  const alone = indicesBelow(eventCounts.length).filter((row) => eventCounts[row] === 0);
  const levels = codes.length / eventCounts.length;
  const theirs = await applyTokenizer(tokenizer, takeRows(content, alone), fitting);
  for (const [at, row] of alone.entries())
    codes.set(theirs.subarray(at * levels, (at + 1) * levels), row * levels);
  return { codes, tokenizer };
}

export function applyTokenizer(
  tokenizer: Tokenizer,
  content: Matrix,
  { threads }: Fitting,
): Promise<Int32Array> {
  const input = new Graph().input("content", "float32", ["item", content.shape[1]]);
  return inBlocks(codesOf(tokenizer, input), { content }, { threads, device: "cpu" });
}

/** For IDs from a file: a tokenizer that gives a new item the codes of items with like content. */
async function followCodes(
  codes: Int32Array,
  content: Matrix,
  { random }: Fitting,
): Promise<Tokenized> {
  const levels = codes.length / content.shape[0];
  const rows = random.sample(content.shape[0], SAMPLE_SIZE);
  const sizes = [2, 2]; // of the first level, and of the later ones
  for (const [at, code] of codes.entries()) {
    const place = Math.min(at % levels, 1);
    sizes[place] = Math.max(sizes[place], code + 1);
  }
  const given = Array.from({ length: levels }, (_, level) => ({
    size: sizes[Math.min(level, 1)],
    codes: rows.map((row) => codes[row * levels + level]),
  }));
  // An unused code gets a center so far away that no new item will take it.
  const codebooks = await centersOfCodes(takeRows(content, rows), given, 10);
  return { codes, tokenizer: { kind: "centers", codebooks } };
}

async function byKMeans(
  content: Matrix,
  coOccurrence: Matrix, // [row, co-occurrence]
  settings: ResolvedSettings,
  fitting: Fitting,
): Promise<Tokenized> {
  const [itemCount, contentWidth] = content.shape;
  const { random, threads } = fitting;
  const graph = new Graph();
  const [contentPart, coOccurrencePart] = Object.entries({ content, coOccurrence }).map(
    ([name, { shape }]) => unitLength(graph.input(name, "float32", ["item", shape[1]])),
  );
  const joined = concat([contentPart, mul(coOccurrencePart, settings.coOccurrenceWeight)], 1);

  const rows = random.sample(itemCount, SAMPLE_SIZE);
  const feeds = { content: takeRows(content, rows), coOccurrence: takeRows(coOccurrence, rows) };
  const sample = await runOnce({ joined }, feeds, { threads });
  const fitted = await fitCodebooks(matrixOf(sample.joined), sizesOf(settings), fitting);
  const centers = fitted.map(({ data, shape }) => graph.constant(data, shape));
  const codes = await inBlocks(quantize(joined, centers), { content, coOccurrence }, { threads });

  const codebooks = fitted.map((codebook) => takeColumns(codebook, 0, contentWidth));
  return { codes, tokenizer: { kind: "centers", codebooks } };
}

/** `codes` is [item, level], and each of `inputs` has a row for every item. */
function inBlocks(
  codes: Value,
  inputs: Record<string, Matrix>,
  options: SessionOptions,
): Promise<Int32Array> {
  const [itemCount, levels] = [inputs.content.shape[0], Number(codes.shape[1])];
  return withSession({ codes }, options, async (session) => {
    const all = new Int32Array(itemCount * levels);
    for (let start = 0; start < itemCount; start += ITEMS_PER_RUN) {
      const block = mapValues(inputs, (rows) => rowRange(rows, start, start + ITEMS_PER_RUN));
      all.set(intsOf((await session.run(block)).codes), start * levels);
    }
    return all;
  });
}
