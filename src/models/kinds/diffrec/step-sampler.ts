// Draws the steps of the diffusion that a training step learns, more often those with a high loss.

import type { Random } from "../../../tensor/random.js";

const remembered = 10;
const uniformShare = 0.001;

export class StepSampler {
  private readonly losses: number[][]; // [step - 1][the latest ones]

  constructor(steps: number) {
    this.losses = Array.from({ length: steps }, () => []);
  }

  note(step: number, loss: number): void {
    const own = this.losses[step - 1];
    if (own.push(loss) > remembered) own.shift();
  }

  /** [step - 1]. Uniform until every step has enough losses. */
  probabilities(): number[] {
    const { losses } = this;
    const sizes = losses.map((own) => Math.hypot(...own));
    const total = sizes.reduce((sum, size) => sum + size, 0);
    const isUniform = total === 0 || losses.some(({ length }) => length < remembered);
    return sizes.map((size) =>
      isUniform
        ? 1 / sizes.length
        : ((1 - uniformShare) * size) / total + uniformShare / sizes.length,
    );
  }

  draw(count: number, random: Random): { step: number; probability: number }[] {
    const probabilities = this.probabilities();
    return Array.from({ length: count }, () => {
      let [at, left] = [0, random.share()];
      while (at + 1 < probabilities.length && left >= probabilities[at])
        left -= probabilities[at++];
      return { step: at + 1, probability: probabilities[at] };
    });
  }
}
