// The query of a history: the network's state at a mask put after its last event.

import { Graph, type Value } from "../../../tensor/graph.js";
import { type Matrix, zeroMatrix } from "../../../tensor/matrix.js";
import { reshape, slice } from "../../../tensor/ops.js";
import {
  dequantized,
  quantizedFeeds,
  quantizedInput,
  takeQuantized,
} from "../../../tensor/quantized.js";
import { floatsOf, type Session } from "../../../tensor/session.js";
import { fixedWeights } from "../../../tensor/weights.js";
import type { EventDetail } from "../../histories.js";
import type { NovaModel } from "./model.js";
import { Network } from "./network.js";
import { Tokens, tokenInputs } from "./tokens.js";

const HISTORIES_PER_RUN = 128;

export interface PastEvent {
  /** -1 for an item that the training did not see. */
  row: number;
  attributeCodes: ArrayLike<number>;
  detail?: EventDetail;
}

/** Positions come latest first, so the mask is at 0 and padding at the end. */
export function queryGraph({ settings, features, weights }: NovaModel): { query: Value } {
  const graph = new Graph();
  const shape = ["batch", settings.historyLength + 1];
  const queries = new Network(fixedWeights(graph, weights), settings, features).encode(
    dequantized(quantizedInput(graph, "items", [...shape, settings.width])),
    tokenInputs(graph, features, shape),
  );
  return { query: reshape(slice(queries, 1, 0, 1), [0, settings.width]) };
}

/** `eventsOf` gives at most `historyLength` events, oldest first. */
export async function queriesOf(
  session: Session,
  { settings, features, vectors }: NovaModel,
  count: number,
  eventsOf: (history: number) => PastEvent[],
): Promise<Matrix> {
  const length = settings.historyLength + 1;
  const queries = zeroMatrix(count, settings.width);
  for (let first = 0; first < count; first += HISTORIES_PER_RUN) {
    const lanes = Math.min(HISTORIES_PER_RUN, count - first);
    const tokens = new Tokens(features, lanes, length);
    const rows = new Int32Array(lanes * length).fill(-1);
    for (let lane = 0; lane < lanes; lane++) {
      tokens.mask(lane * length, 1, 0);
      eventsOf(first + lane)
        .toReversed()
        .forEach(({ row, attributeCodes, detail }, before) => {
          const at = lane * length + before + 1;
          rows[at] = row;
          tokens.show(at, 1, before + 1, attributeCodes, detail);
        });
    }
    const items = quantizedFeeds("items", takeQuantized(vectors, rows), [lanes, length]);
    const { query } = await session.run({ ...tokens.feeds, ...items });
    queries.data.set(floatsOf(query), first * settings.width);
  }
  return queries;
}
