// Gives a trained model rows for the items that it did not learn from. They get what a new item
// would, and are only ever held a page at a time, so the catalog can be far larger than a training.

import type { Fitting } from "../../../semantic-ids/fitting.js";
import { codesOf } from "../../../semantic-ids/tokenizer.js";
import { Graph } from "../../../tensor/graph.js";
import {
  putQuantized,
  quantizedOutputs,
  readQuantized,
  sharedRows,
} from "../../../tensor/quantized.js";
import { compile, intsOf } from "../../../tensor/session.js";
import { createContentEncoder, textsPerBatch } from "../../content/content.js";
import { joinWordRows } from "../../content/word-rows.js";
import type { ItemPage } from "../../learning.js";
import type { ModelFile } from "../../model-file.js";
import { vectorFeeds, vectorsGraph } from "./item-encoder.js";
import type { GenerativeModel } from "./model.js";

export interface OtherItems {
  /** There may turn out to be fewer. */
  count: number;
  next(): Promise<ItemPage | undefined>;
}

export async function withOtherItems(
  file: ModelFile<GenerativeModel>,
  others: OtherItems,
  { threads, onProgress }: Omit<Fitting, "random">,
): Promise<ModelFile<GenerativeModel>> {
  const { model } = file;
  const { contentSpace, tokenizerSpace, transitions } = model;
  const { levels, width } = model.settings;
  const learnedCount = file.itemNumbers.length;
  const room = learnedCount + others.count;
  const itemNumbers = lengthened(file.itemNumbers, room);
  const codes = lengthened(model.codes, room * levels);
  const vectors = sharedRows(room, width);
  putQuantized(vectors, 0, model.vectors);
  const words = [model.words];

  const reading = { threads, textsPerRun: textsPerBatch };
  const reader = await createContentEncoder(contentSpace, reading);
  const idReader = tokenizerSpace && (await createContentEncoder(tokenizerSpace, reading));
  const input = new Graph().input("content", "float32", [
    "item",
    (tokenizerSpace ?? contentSpace).width,
  ]);
  const onCpu = { threads, device: "cpu" } as const;
  const tokenizing = await compile({ codes: codesOf(model.tokenizer, input) }, onCpu);
  const embedding = await compile(quantizedOutputs("vectors", vectorsGraph(model)), onCpu);
  let row = learnedCount;
  try {
    for (let page = await others.next(); page; page = await others.next()) {
      const count = page.contents.length;
      const { vectors: content, words: own } = await reader.encode(page.contents);
      const forIds = (await idReader?.encode(page.contents))?.vectors ?? content;
      const feeds = vectorFeeds(model, content, new Int32Array(count).fill(-1), 0, count);
      putQuantized(vectors, row, readQuantized("vectors", await embedding.run(feeds)));
      codes.set(intsOf((await tokenizing.run({ content: forIds })).codes), row * levels);
      itemNumbers.set(page.itemNumbers, row);
      words.push(own);
      row += count;
      onProgress?.(row - learnedCount, others.count);
    }
  } finally {
    for (const part of [reader, idReader, tokenizing, embedding]) await part?.release();
  }
  const offsets = lengthened(transitions.offsets, row + 1).fill(
    transitions.rows.length,
    learnedCount,
  );
  return {
    ...file,
    itemNumbers: itemNumbers.subarray(0, row),
    model: {
      ...model,
      codes: codes.subarray(0, row * levels),
      vectors: {
        values: vectors.values.subarray(0, row * width),
        scales: vectors.scales.subarray(0, row),
        width,
      },
      words: joinWordRows(words),
      eventCounts: lengthened(model.eventCounts, row),
      transitions: { ...transitions, offsets },
    },
  };
}

/** In shared memory, so that a server holds it once for all its threads. */
function lengthened(numbers: Int32Array, length: number): Int32Array {
  const longer = new Int32Array(new SharedArrayBuffer(4 * length));
  longer.set(numbers);
  return longer;
}
