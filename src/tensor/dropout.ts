// Dropout zeroes a random share of a value's numbers in training. Its masks are graph inputs.

import type { Value } from "./graph.js";
import { mul } from "./ops.js";
import type { Random } from "./random.js";
import { RandomInputs } from "./random-inputs.js";

export class Dropout extends RandomInputs {
  constructor(rate: number, random: Random) {
    super("dropout", random, () => (random.chance(rate) ? 0 : 1 / (1 - rate)));
  }

  apply(x: Value): Value {
    return mul(x, this.like(x));
  }
}
