// Gives items their vectors, and codes to those that the training had no events for.

import { codesOf } from "../../../semantic-ids/tokenizer.js";
import { Graph } from "../../../tensor/graph.js";
import { indicesBelow, type Matrix, rowRange } from "../../../tensor/matrix.js";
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
} from "../../../tensor/quantized.js";
import { compile, intsOf, type Session } from "../../../tensor/session.js";
import { fixedWeights } from "../../../tensor/weights.js";
import { createContentEncoder } from "../../content/content.js";
import type { WordRows } from "../../content/word-rows.js";
import type { ItemContent } from "../../learning.js";
import type { FirstStage } from "./model.js";
import { Network } from "./network.js";

const ITEMS_PER_RUN = 4_096;
// Another device would round differently, and every process must arrive at the same codes.
const onCpu = { device: "cpu" } as const;

type Unfinished = Omit<FirstStage, "vectors">;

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

export async function createItemEncoder(model: Unfinished): Promise<ItemEncoder> {
  const { contentSpace, tokenizerSpace, eventCounts } = model;
  const { levels } = model.settings;
  const input = new Graph().input("content", "float32", [
    1,
    (tokenizerSpace ?? contentSpace).width,
  ]);
  const tokenizing = await compile({ codes: codesOf(model.tokenizer, input) }, onCpu);
  const embedding = await compileEmbedding(model);
  const reader = await createContentEncoder(contentSpace);
  const idReader = tokenizerSpace && (await createContentEncoder(tokenizerSpace));
  return {
    // One run each, since the runtime rounds a row differently at another place in a batch.
    async encode(contents, rows): Promise<EncodedItems> {
      const { vectors: content, words } = await reader.encode(contents);
      const forIds = (await idReader?.encode(contents))?.vectors ?? content;
      const codes = new Int32Array(rows.length * levels);
      for (const [item, row] of rows.entries()) {
        const own =
          row >= 0 && eventCounts[row] > 0
            ? model.codes.subarray(row * levels, (row + 1) * levels)
            : intsOf((await tokenizing.run({ content: rowRange(forIds, item, item + 1) })).codes);
        codes.set(own, item * levels);
      }
      return { codes, words, vectors: await embed(embedding, model, content, rows, 1) };
    },
    async release(): Promise<void> {
      for (const part of [tokenizing, embedding, reader, idReader]) await part?.release();
    },
  };
}

/** The vectors of the training's items, whose `content` is at hand. */
export async function catalogVectors(model: Unfinished, content: Matrix): Promise<QuantizedRows> {
  const session = await compileEmbedding(model);
  const rows = indicesBelow(content.shape[0]);
  return embed(session, model, content, rows, ITEMS_PER_RUN).finally(() => session.release());
}

function compileEmbedding({ weights, settings, contentSpace }: Unfinished): Promise<Session> {
  const graph = new Graph();
  const vectors = new Network(fixedWeights(graph, weights), settings).itemVectors(
    graph.input("content", "float32", ["item", contentSpace.width]),
    dequantized(quantizedInput(graph, "learned", ["item", settings.width])),
  );
  return compile(quantizedOutputs("vectors", vectors), onCpu);
}

async function embed(
  session: Session,
  { learned }: Unfinished,
  content: Matrix,
  rows: Int32Array,
  itemsPerRun: number,
): Promise<QuantizedRows> {
  const vectors = sharedRows(rows.length, learned.width);
  for (let start = 0; start < rows.length; start += itemsPerRun) {
    const outputs = await session.run({
      content: rowRange(content, start, start + itemsPerRun),
      ...quantizedFeeds(
        "learned",
        takeQuantized(learned, rows.subarray(start, start + itemsPerRun)),
      ),
    });
    putQuantized(vectors, start, readQuantized("vectors", outputs));
  }
  return vectors;
}
