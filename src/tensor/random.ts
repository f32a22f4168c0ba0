// Seeded random numbers, so that the same seed gives the same model.

import { uniformFloat32 } from "pure-rand/distribution/uniformFloat32";
import { uniformInt } from "pure-rand/distribution/uniformInt";
import { mersenne } from "pure-rand/generator/mersenne";
import type { RandomGenerator } from "pure-rand/types/RandomGenerator";

export class Random {
  private readonly generator: RandomGenerator;

  constructor(seed: number) {
    this.generator = mersenne(seed);
  }

  /** An integer from 0 up to, but not including, `end`. */
  below(end: number): number {
    return uniformInt(this.generator, 0, end - 1);
  }

  chance(probability: number): boolean {
    return uniformFloat32(this.generator) < probability;
  }

  /** Uniform around zero, with this standard deviation. */
  noise(size: number, deviation: number): Float32Array {
    const range = deviation * Math.sqrt(12);
    return new Float32Array(size).map(() => (uniformFloat32(this.generator) - 0.5) * range);
  }

  /** From 0 up to 1. */
  share(): number {
    return uniformFloat32(this.generator);
  }

  /** Standard normal, by the Box-Muller transform. */
  normal(): number {
    return Math.sqrt(-2 * Math.log(1 - this.share())) * Math.cos(2 * Math.PI * this.share());
  }

  /** At most `count` distinct integers below `end`, in random order, in time linear in `count`. */
  sample(end: number, count = end): Int32Array {
    if (2 * count >= end) return this.shuffled(end, Math.min(count, end));
    const swapped = new Map<number, number>();
    return new Int32Array(count).map((_, index) => {
      const other = index + this.below(end - index);
      const drawn = swapped.get(other) ?? other;
      swapped.set(other, swapped.get(index) ?? index);
      return drawn;
    });
  }

  /** Draws what `sample` would with its Map, which holds at most 16.7 million. */
  private shuffled(end: number, count: number): Int32Array {
    const all = new Int32Array(end).map((_, index) => index);
    for (let index = 0; index < count; index++) {
      const other = index + this.below(end - index);
      [all[index], all[other]] = [all[other], all[index]];
    }
    return all.slice(0, count);
  }
}
