// Gives items their vectors, and codes to those that the training had no events for.

import { codesOf } from "../../../semantic-ids/tokenizer.js";
import { Graph, type Tensor, type Value } from "../../../tensor/graph.js";
import { indicesBelow, type Matrix, rowRange } from "../../../tensor/matrix.js";
import {
  dequantized,
  putQuantized,
  type QuantizedRows,
  quantizedFeeds,
  quantizedInput,
  quantizedOutputs,
  quantizeInBlocks,
  readQuantized,
  sharedRows,
  takeQuantized,
} from "../../../tensor/quantized.js";
import { compile, intsOf } from "../../../tensor/session.js";
import { fixedWeights } from "../../../tensor/weights.js";
import { createContentEncoder } from "../../content/content.js";
import type { WordRows } from "../../content/word-rows.js";
import type { ItemContent } from "../../learning.js";
import type { FirstStage, TrainedNetwork } from "./model.js";
import { Network } from "./network.js";

// Another device would round differently, and every process must arrive at the same codes.
const onCpu = { device: "cpu" } as const;

type Unfinished = Omit<TrainedNetwork, "vectors">;

export interface EncodedItems {
  codes: Int32Array; // [item, level]
  vectors: QuantizedRows;
  words: WordRows;
}

export interface ItemEncoder {
  /**
   * `rows` holds each item's row in the model, or -1 for a new one. An item that had events keeps
   * its codes, which the model knows it by, and the learned part of its vector.
   */
  encode(contents: ItemContent[], rows: Int32Array): Promise<EncodedItems>;
  release(): Promise<void>;
}

export async function createItemEncoder(model: FirstStage): Promise<ItemEncoder> {
  const { contentSpace, tokenizerSpace, eventCounts } = model;
  const { levels } = model.settings;
  const { width } = tokenizerSpace ?? contentSpace;
  const input = new Graph().input("content", "float32", [1, width]);
  const tokenizing = await compile({ codes: codesOf(model.tokenizer, input) }, onCpu);
  const embedding = await compile(quantizedOutputs("vectors", vectorsGraph(model)), onCpu);
  const reader = await createContentEncoder(contentSpace);
  const idReader = tokenizerSpace && (await createContentEncoder(tokenizerSpace));
  return {
    // One run each, since the runtime rounds a row differently at another place in a batch.
    async encode(contents, rows): Promise<EncodedItems> {
      const { vectors: content, words } = await reader.encode(contents);
      const forIds = (await idReader?.encode(contents))?.vectors ?? content;
      const codes = new Int32Array(rows.length * levels);
      const vectors = sharedRows(rows.length, model.learned.width);
      for (const [item, row] of rows.entries()) {
        const own =
          row >= 0 && eventCounts[row] > 0
            ? model.codes.subarray(row * levels, (row + 1) * levels)
            : intsOf((await tokenizing.run({ content: rowRange(forIds, item, item + 1) })).codes);
        codes.set(own, item * levels);
        const outputs = await embedding.run(vectorFeeds(model, content, rows, item, item + 1));
        putQuantized(vectors, item, readQuantized("vectors", outputs));
      }
      return { codes, words, vectors };
    },
    async release(): Promise<void> {
      for (const part of [tokenizing, embedding, reader, idReader]) await part?.release();
    },
  };
}

/** The vectors of the training's items, whose `content` is at hand. */
export function catalogVectors(model: Unfinished, content: Matrix): Promise<QuantizedRows> {
  const rows = indicesBelow(content.shape[0]);
  return quantizeInBlocks(vectorsGraph(model), rows.length, (start, end) =>
    vectorFeeds(model, content, rows, start, end),
  );
}

export function vectorsGraph({ weights, settings, contentSpace }: Unfinished): Value {
  const graph = new Graph();
  return new Network(fixedWeights(graph, weights), settings).itemVectors(
    graph.input("content", "float32", ["item", contentSpace.width]),
    dequantized(quantizedInput(graph, "learned", ["item", settings.width])),
  );
}

/** For the items from `start` up to `end`. */
export function vectorFeeds(
  { learned }: Unfinished,
  content: Matrix,
  rows: Int32Array,
  start: number,
  end: number,
): Record<string, Tensor> {
  return {
    content: rowRange(content, start, end),
    ...quantizedFeeds("learned", takeQuantized(learned, rows.subarray(start, end))),
  };
}
