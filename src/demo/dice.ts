// Seeded random choices for the demo shop.

import { uniformFloat64 } from "pure-rand/distribution/uniformFloat64";
import { mersenne } from "pure-rand/generator/mersenne";
import type { RandomGenerator } from "pure-rand/types/RandomGenerator";

export class Dice {
  private readonly generator: RandomGenerator;

  constructor(seed: number) {
    this.generator = mersenne(seed);
  }

  between(low: number, high: number): number {
    return low + uniformFloat64(this.generator) * (high - low);
  }

  chance(probability: number): boolean {
    return this.between(0, 1) < probability;
  }

  pick<Choice>(choices: readonly Choice[]): Choice {
    return choices[Math.floor(this.between(0, choices.length))];
  }

  /** Zipf's law: the choice at rank r comes up about 1/r as often as the first. */
  pickPopular<Choice>(choices: readonly Choice[]): Choice {
    return choices[Math.floor((choices.length + 1) ** this.between(0, 1)) - 1];
  }
}
