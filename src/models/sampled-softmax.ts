// A softmax over the right item and a sample of others, from the rows that one step touches.

import type { Value } from "../tensor/graph.js";
import { MASKED } from "../tensor/layers.js";
import { indicesBelow } from "../tensor/matrix.js";
import {
  add,
  cast,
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
  const others = matmul(
    queries,
    transpose(gather(vectors, graph.constant(indicesBelow(negatives), [negatives]))),
  );
  // A target that is one of the negatives counts once.
  const repeat = where(less(reshape(targets, [size, 1]), negatives), MASKED, 0);
  return sub(logSumExp(concat([add(right, repeat), logSumExp(others)], 1)), right);
}

/** The mean of losses [example, 1] over the examples whose int32 mark is above zero. */
export function meanOfCounted(losses: Value, marks: Value): Value {
  const counted = cast(less(0, marks), "float32");
  return div(reduceSum(mul(reshape(losses, marks.shape), counted), 0), reduceSum(counted, 0));
}
