// A softmax over the right item and a sample of others, from the rows that one step touches.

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
  where,
} from "../tensor/ops.js";

/** Names a step's rows by their places. The negatives, which must be distinct, come first. */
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

/** [example, 1], of queries [example, width] and vectors ["touched", width]. Takes `targets`. */
export function sampledLosses(queries: Value, vectors: Value, negatives: number): Value {
  const {
    graph,
    shape: [size],
  } = queries;
  const targets = graph.input("targets", "int32", [size]);
  const right = reduceSum(mul(queries, gather(vectors, targets)), 1, true);
  const others = matmul(queries, transpose(gather(vectors, graph.range(negatives))));
  // A target that is one of the negatives counts once.
  const repeat = where(less(reshape(targets, [size, 1]), negatives), MASKED, 0);
  return sub(logSumExp(concat([add(right, repeat), logSumExp(others)], 1)), right);
}

/** Of losses [example, 1]. Takes `importance`, which is 0 for a place that pads. */
export function weightedMean(losses: Value): Value {
  const importance = losses.graph.input("importance", "float32", [losses.shape[0]]);
  return div(
    reduceSum(mul(reshape(losses, importance.shape), importance), 0),
    reduceSum(importance, 0),
  );
}
