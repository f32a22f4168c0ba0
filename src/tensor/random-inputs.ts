// Random tensors as inputs of a graph, since the runtime's random operators do not run on WebGPU.

import { sizeOf, staticShape, type Tensor, type Value } from "./graph.js";
import { mul } from "./ops.js";
import type { Random } from "./random.js";

/** How many different tensors there are of each shape. */
const OFFSETS = 1 << 16;

export class RandomInputs {
  private readonly shapes: number[][] = [];
  private pool?: Float32Array;

  constructor(
    private readonly name: string,
    private readonly random: Random,
    private readonly draw: () => number,
  ) {}

  /** A new input of the same shape. */
  like(x: Value): Value {
    const index = this.shapes.push(staticShape(x)) - 1;
    return x.graph.input(`${this.name}.${index}`, "float32", x.shape);
  }

  /** The tensors for one step. Each is a slice of one random pool, so none is drawn or copied. */
  feeds(): Record<string, Tensor> {
    const { name, random, shapes } = this;
    this.pool ??= new Float32Array(Math.max(0, ...shapes.map(sizeOf)) + OFFSETS).map(this.draw);
    const feeds: Record<string, Tensor> = {};
    for (const [index, shape] of shapes.entries()) {
      const start = random.below(OFFSETS);
      feeds[`${name}.${index}`] = { data: this.pool.subarray(start, start + sizeOf(shape)), shape };
    }
    return feeds;
  }
}

/** Zeroes a random share of a value's numbers in training. */
export class Dropout extends RandomInputs {
  constructor(rate: number, random: Random) {
    super("dropout", random, () => (random.chance(rate) ? 0 : 1 / (1 - rate)));
  }

  apply(x: Value): Value {
    return mul(x, this.like(x));
  }
}
