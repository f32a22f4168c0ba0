// How histories enter a graph: as the vectors of their latest steps, padded to one length.

import type { Graph, Tensor, Value } from "../../../tensor/graph.js";
import type { QuantizedRows } from "../../../tensor/quantized.js";
import type { Asking } from "../../serving.js";
import type { FirstStage } from "./model.js";
import type { ServingNetwork } from "./network.js";
import { featureCountOf, featuresOf, stepsOf } from "./steps.js";

type Shape = Pick<FirstStage, "settings" | "layout">;

/** Adds the inputs for a batch of histories, and returns their states ["batch", width]. */
export function historyState(
  graph: Graph,
  network: ServingNetwork,
  { settings, layout }: Shape,
): Value {
  const { historyLength, width } = settings;
  const lengths = graph.input("lengths", "int32", ["batch"]);
  const state = network.encode(
    graph.input("history", "float32", ["batch", historyLength, width]),
    lengths,
    layout && graph.input("features", "float32", ["batch", historyLength, featureCountOf(layout)]),
  );
  if (!layout?.hasOrders) return state;
  const cart = graph.input("cart", "float32", ["batch", width]);
  return network.withCart(state, lengths, cart, graph.input("cartSizes", "float32", ["batch", 1]));
}

export function historyFeeds(
  histories: Asking[],
  { settings: { historyLength, width }, layout }: Shape,
  vectorsOf: (items: Int32Array) => QuantizedRows,
): Record<string, Tensor> {
  const count = histories.length;
  const featureCount = layout ? featureCountOf(layout) : 0;
  const history = new Float32Array(count * historyLength * width);
  const features = new Float32Array(count * historyLength * featureCount);
  const [cart, cartSizes, lengths] = [
    new Float32Array(count * width),
    new Float32Array(count),
    new Int32Array(count),
  ];
  for (const [row, asking] of histories.entries()) {
    const { steps, cart: inCart } = stepsOf(asking, layout);
    const first = Math.max(0, steps.length - historyLength);
    const sets = [...steps.slice(first).map(({ items }) => items), inCart];
    const vectors = vectorsOf(Int32Array.from(sets.flat()));
    let from = 0;
    for (let at = first; at < steps.length; at++) {
      const { items, type, seconds } = steps[at];
      const place = row * historyLength + at - first;
      pool(vectors, from, items.length, history.subarray(place * width));
      if (layout)
        features.set(
          featuresOf(layout, type, items.length, seconds - steps[at - 1]?.seconds),
          place * featureCount,
        );
      from += items.length;
    }
    pool(vectors, from, inCart.length, cart.subarray(row * width));
    [lengths[row], cartSizes[row]] = [steps.length - first, inCart.length];
  }
  return {
    history: { data: history, shape: [count, historyLength, width] },
    features: { data: features, shape: [count, historyLength, featureCount] },
    lengths: { data: lengths, shape: [count] },
    cart: { data: cart, shape: [count, width] },
    cartSizes: { data: cartSizes, shape: [count, 1] },
  };
}

/** Writes the direction of the sum of some rows. One row has length 1 already. */
function pool(
  { values, scales, width }: QuantizedRows,
  from: number,
  count: number,
  to: Float32Array,
): void {
  for (let row = from; row < from + count; row++) {
    for (let at = 0; at < width; at++) to[at] += values[row * width + at] * scales[row];
  }
  if (count < 2) return;
  let squares = 1e-12;
  for (let at = 0; at < width; at++) squares += to[at] * to[at];
  for (let at = 0; at < width; at++) to[at] /= Math.sqrt(squares);
}
