// Dropout whose masks are inputs, since the runtime's random operators do not run on WebGPU.

import { sizeOf, staticShape, type Tensor, type Value } from "./graph.js";
import { mul } from "./ops.js";
import type { Random } from "./random.js";

/** How many different masks there are of each shape. */
const OFFSETS = 1 << 16;

export class Dropout {
  private readonly shapes: number[][] = [];
  private pool?: Float32Array;

  constructor(
    private readonly rate: number,
    private readonly random: Random,
  ) {}

  apply(x: Value): Value {
    const index = this.shapes.push(staticShape(x)) - 1;
    return mul(x, x.graph.input(`dropout.${index}`, "float32", x.shape));
  }

  /** New masks for one step. Each is a window on one pool, so nothing is drawn or copied. */
  feeds(): Record<string, Tensor> {
    const { rate, random, shapes } = this;
    this.pool ??= new Float32Array(Math.max(0, ...shapes.map(sizeOf)) + OFFSETS).map(() =>
      random.chance(rate) ? 0 : 1 / (1 - rate),
    );
    const feeds: Record<string, Tensor> = {};
    for (const [index, shape] of shapes.entries()) {
      const start = random.below(OFFSETS);
      feeds[`dropout.${index}`] = { data: this.pool.subarray(start, start + sizeOf(shape)), shape };
    }
    return feeds;
  }
}
