// Gives codes and a vector to an item that is new, or whose words changed, with no training.

import { quantize } from "../../semantic-ids/residual-k-means.js";
import { Graph } from "../../tensor/graph.js";
import { unitLength } from "../../tensor/layers.js";
import { type Matrix, rowRange, takeRows, zeroMatrix } from "../../tensor/matrix.js";
import { compile, floatsOf, intsOf } from "../../tensor/session.js";
import { fixedWeights } from "../../tensor/weights.js";
import type { ItemContent } from "../training.js";
import { createContentEncoder } from "./content.js";
import type { GenerativeModel } from "./model.js";
import { Network } from "./network.js";

/** Every run has this many rows: the runtime rounds a product of another shape differently. */
const ITEMS_PER_RUN = 16;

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
  const { levels, width, hasEvents } = model;
  const contentWidth = model.contentSpace.basis.shape[1];
  const learned: Matrix = { data: model.learned, shape: [hasEvents.length, width] };

  const graph = new Graph();
  const network = new Network(fixedWeights(graph, model.weights), model.settings);
  const content = graph.input("content", "float32", [ITEMS_PER_RUN, contentWidth]);
  const codebooks = model.codebooks.map(({ data, shape }) => graph.constant(data, shape));
  const session = await compile({
    codes: quantize(unitLength(content), codebooks),
    vectors: network.itemVectors(
      content,
      graph.input("learned", "float32", [ITEMS_PER_RUN, width]),
    ),
  });
  const contentEncoder = await createContentEncoder(model.contentSpace);

  return {
    async encode(contents: ItemContent[], rows: Int32Array): Promise<EncodedItems> {
      const codes = new Int32Array(contents.length * levels);
      const vectors = new Float32Array(contents.length * width);
      const allContent = await contentEncoder.encode(contents);
      for (let start = 0; start < contents.length; start += ITEMS_PER_RUN) {
        const end = Math.min(start + ITEMS_PER_RUN, contents.length);
        const run = await session.run({
          content: padded(rowRange(allContent, start, end)),
          learned: padded(takeRows(learned, rows.subarray(start, end))),
        });
        codes.set(intsOf(run.codes).subarray(0, (end - start) * levels), start * levels);
        vectors.set(floatsOf(run.vectors).subarray(0, (end - start) * width), start * width);
      }
      for (const [item, row] of rows.entries()) {
        if (row < 0 || !hasEvents[row]) continue;
        codes.set(model.codes.subarray(row * levels, (row + 1) * levels), item * levels);
      }
      return { codes, vectors };
    },
    async release(): Promise<void> {
      await session.release();
      await contentEncoder.release();
    },
  };
}

function padded({ data, shape }: Matrix): Matrix {
  const full = zeroMatrix(ITEMS_PER_RUN, shape[1]);
  full.data.set(data);
  return full;
}
