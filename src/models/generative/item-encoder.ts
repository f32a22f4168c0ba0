// Gives codes and a vector to an item that is new, or whose words changed, with no training.

import { quantize } from "../../semantic-ids/residual-k-means.js";
import { Graph } from "../../tensor/graph.js";
import { unitLength } from "../../tensor/layers.js";
import { type Matrix, rowRange, takeRows } from "../../tensor/matrix.js";
import { compile, floatsOf, intsOf } from "../../tensor/session.js";
import { fixedWeights } from "../../tensor/weights.js";
import type { ItemContent } from "../training.js";
import { createContentEncoder } from "./content.js";
import type { GenerativeModel } from "./model.js";
import { Network } from "./network.js";

export interface EncodedItems {
  codes: Int32Array; // [item, level]
  vectors: Float32Array; // [item, width]
}

export interface ItemEncoder {
  /**
   * `rows` holds each item's row in the model, or -1 for a new one. An item that had events keeps
   * its codes, which the model knows it by, and the learned part of its vector.
   */
  encode(contents: ItemContent[], rows: Int32Array): Promise<EncodedItems>;
  release(): Promise<void>;
}

export async function createItemEncoder(
  model: Omit<GenerativeModel, "vectors">,
): Promise<ItemEncoder> {
  const { levels, width, eventCounts } = model;
  const contentWidth = model.contentSpace.basis.shape[1];
  const learned: Matrix = { data: model.learned, shape: [eventCounts.length, width] };

  const graph = new Graph();
  const network = new Network(fixedWeights(graph, model.weights), model.settings);
  const content = graph.input("content", "float32", [1, contentWidth]);
  const codebooks = model.codebooks.map(({ data, shape }) => graph.constant(data, shape));
  const outputs = {
    codes: quantize(unitLength(content), codebooks),
    vectors: network.itemVectors(content, graph.input("learned", "float32", [1, width])),
  };
  // Another device would round differently, and every process must arrive at the same codes.
  const session = await compile(outputs, { device: "cpu" });
  const contentEncoder = await createContentEncoder(model.contentSpace);

  return {
    async encode(contents: ItemContent[], rows: Int32Array): Promise<EncodedItems> {
      const codes = new Int32Array(contents.length * levels);
      const vectors = new Float32Array(contents.length * width);
      const allContent = await contentEncoder.encode(contents);
      // One run each: the runtime rounds a row differently at another place in a batch.
      for (const [item, row] of rows.entries()) {
        const run = await session.run({
          content: rowRange(allContent, item, item + 1),
          learned: takeRows(learned, Int32Array.of(row)),
        });
        const known = row >= 0 && eventCounts[row] > 0;
        const itemCodes = known
          ? model.codes.subarray(row * levels, (row + 1) * levels)
          : intsOf(run.codes);
        codes.set(itemCodes, item * levels);
        vectors.set(floatsOf(run.vectors), item * width);
      }
      return { codes, vectors };
    },
    async release(): Promise<void> {
      await session.release();
      await contentEncoder.release();
    },
  };
}
