// How histories enter a graph: as their latest items' vectors, padded to one length.

import type { Graph, Tensor, Value } from "../../../tensor/graph.js";
import {
  dequantized,
  type QuantizedRows,
  quantizedFeeds,
  quantizedInput,
} from "../../../tensor/quantized.js";
import type { ServingNetwork } from "./network.js";
import type { ResolvedSettings } from "./settings.js";

/** Adds the inputs for a batch of histories, and returns their states ["batch", width]. */
export function historyState(
  graph: Graph,
  network: ServingNetwork,
  { historyLength, width }: ResolvedSettings,
): Value {
  const history = quantizedInput(graph, "history", ["batch", historyLength, width]);
  return network.encode(dequantized(history), graph.input("lengths", "int32", ["batch"]));
}

/** Padding is passed to `vectorsOf` as the item -1. */
export function historyFeeds(
  histories: (number[] | Int32Array)[],
  historyLength: number,
  vectorsOf: (items: Int32Array) => QuantizedRows,
): Record<string, Tensor> {
  const items = new Int32Array(histories.length * historyLength).fill(-1);
  const lengths = Int32Array.from(histories, (history, at) => {
    const recent = history.slice(-historyLength);
    items.set(recent, at * historyLength);
    return recent.length;
  });
  return {
    ...quantizedFeeds("history", vectorsOf(items), [histories.length, historyLength]),
    lengths: { data: lengths, shape: [histories.length] },
  };
}
