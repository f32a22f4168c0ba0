// Gives items their vectors, and codes to those that the training had no events for.

import { quantize } from "../../semantic-ids/residual-k-means.js";
import { Graph, type Value } from "../../tensor/graph.js";
import { unitLength } from "../../tensor/layers.js";
import { indicesBelow, type Matrix, rowRange } from "../../tensor/matrix.js";
import {
  dequantized,
  putQuantized,
  type QuantizedRows,
  quantizedFeeds,
  quantizedInput,
  quantizedOutputs,
  readQuantized,
  sharedRows,
  takeQuantized,
} from "../../tensor/quantized.js";
import { compile, intsOf, type Session } from "../../tensor/session.js";
import { fixedWeights } from "../../tensor/weights.js";
import { createContentEncoder } from "../content/content.js";
import type { WordRows } from "../content/word-rows.js";
import type { ItemContent } from "../training.js";
import type { FirstStage } from "./model.js";
import { Network } from "./network.js";

const ITEMS_PER_RUN = 4_096;

type Unfinished = Omit<FirstStage, "vectors">;

export interface EncodedItems {
  codes: Int32Array; // [item, level]
  vectors: QuantizedRows;
}

export interface ItemEncoder {
  /**
   * `rows` holds each item's row in the model, or -1 for a new one. An item that had events keeps
   * its codes, which the model knows it by, and the learned part of its vector.
   */
  encode(contents: ItemContent[], rows: Int32Array): Promise<EncodedItems & { words: WordRows }>;
  release(): Promise<void>;
}

export async function createItemEncoder(model: Unfinished): Promise<ItemEncoder> {
  const session = await compileEncoder(model);
  const contentEncoder = await createContentEncoder(model.contentSpace);
  return {
    async encode(contents, rows): Promise<EncodedItems & { words: WordRows }> {
      const { vectors, words } = await contentEncoder.encode(contents);
      // One run each, since the runtime rounds a row differently at another place in a batch, and
      // every process must arrive at the same codes.
      return { ...(await encodeRows(session, model, vectors, rows, { itemsPerRun: 1 })), words };
    },
    async release(): Promise<void> {
      await session.release();
      await contentEncoder.release();
    },
  };
}

/** The items of the training, whose `content` is at hand. */
export async function encodeCatalog(
  model: Unfinished,
  content: Matrix,
  onProgress: (done: number, total: number) => void,
): Promise<EncodedItems> {
  const session = await compileEncoder(model);
  const rows = indicesBelow(content.shape[0]);
  return encodeRows(session, model, content, rows, {
    itemsPerRun: ITEMS_PER_RUN,
    onProgress,
  }).finally(() => session.release());
}

function compileEncoder(model: Unfinished): Promise<Session> {
  const graph = new Graph();
  const network = new Network(fixedWeights(graph, model.weights), model.settings);
  const content = graph.input("content", "float32", ["item", model.contentSpace.basis.shape[1]]);
  const learned = dequantized(quantizedInput(graph, "learned", ["item", model.settings.width]));
  const codebooks = model.codebooks.map(({ data, shape }) => graph.constant(data, shape));
  const outputs: Record<string, Value> = {
    codes: quantize(unitLength(content), codebooks),
    ...quantizedOutputs("vectors", network.itemVectors(content, learned)),
  };
  // Another device would round differently.
  return compile(outputs, { device: "cpu" });
}

async function encodeRows(
  session: Session,
  model: Unfinished,
  content: Matrix,
  rows: Int32Array,
  {
    itemsPerRun,
    onProgress,
  }: { itemsPerRun: number; onProgress?(done: number, total: number): void },
): Promise<EncodedItems> {
  const { eventCounts } = model;
  const { levels } = model.settings;
  const codes = new Int32Array(rows.length * levels);
  const vectors = sharedRows(rows.length, model.settings.width);
  for (let start = 0; start < rows.length; start += itemsPerRun) {
    const end = Math.min(start + itemsPerRun, rows.length);
    const outputs = await session.run({
      content: rowRange(content, start, end),
      ...quantizedFeeds("learned", takeQuantized(model.learned, rows.subarray(start, end))),
    });
    codes.set(intsOf(outputs.codes), start * levels);
    putQuantized(vectors, start, readQuantized("vectors", outputs));
    onProgress?.(end, rows.length);
  }
  rows.forEach((row, item) => {
    if (row < 0 || eventCounts[row] === 0) return;
    codes.set(model.codes.subarray(row * levels, (row + 1) * levels), item * levels);
  });
  return { codes, vectors };
}
