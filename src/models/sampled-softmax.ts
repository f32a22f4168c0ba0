// A softmax over the right item and a sample of others (the negatives), not the whole catalog.

import type { Value } from "../tensor/graph.js";
import { MASKED } from "../tensor/layers.js";
import {
  add,
  concat,
  div,
  gather,
  less,
  logSumExp,
  matmul,
  mul,
  reduceSum,
  reshape,
  sub,
  transpose,
  unsqueeze,
  where,
} from "../tensor/ops.js";

/** Numbers the item rows that one step uses, from 0. The negatives, all distinct, come first. */
export class TouchedRows {
  private readonly places = new Map<number, number>();

  constructor(negatives: Int32Array) {
    for (const row of negatives) this.placeOf(row);
  }

  placeOf(row: number): number {
    const place = this.places.get(row) ?? this.places.size;
    this.places.set(row, place);
    return place;
  }

  all(): Int32Array {
    return Int32Array.from(this.places.keys());
  }
}

/** Takes queries [example, width] and vectors [row, width], and adds the input `targets`. Gives [example, target]. */
export function sampledLosses(queries: Value, vectors: Value, negatives: number, count = 1): Value {
  const { graph } = queries;
  const [size] = queries.shape;
  const targets = graph.input("targets", "int32", [size, count]);
  const right = reduceSum(mul(unsqueeze(queries, 1), gather(vectors, targets)), 2);
  const others = logSumExp(matmul(queries, transpose(gather(vectors, graph.range(negatives)))));
  // A target that is one of the negatives counts once.
  const own = add(right, where(less(targets, negatives), MASKED, 0));
  const both = concat([unsqueeze(own, 2), unsqueeze(add(mul(right, 0), others), 2)], 2);
  return sub(reshape(logSumExp(both), right.shape), right);
}

/** Averages losses [example, 1]. Adds the input `importance`: their weights, with 0 for padding. */
export function weightedMean(losses: Value): Value {
  const importance = losses.graph.input("importance", "float32", [losses.shape[0]]);
  return div(
    reduceSum(mul(reshape(losses, importance.shape), importance), 0),
    reduceSum(importance, 0),
  );
}
