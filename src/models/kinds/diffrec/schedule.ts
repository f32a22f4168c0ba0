// The diffusion's coefficients. Steps count from 1, and step 0 is the history itself.

import type { ResolvedSettings } from "./settings.js";

type ScheduleSettings = Pick<
  ResolvedSettings,
  "steps" | "noiseScale" | "noiseMin" | "noiseMax" | "predicts"
>;

export class Schedule {
  constructor(private readonly settings: ScheduleSettings) {}

  /** The variance of all noise up to this step (the paper's 1 − ᾱ), which grows linearly. */
  variance(step: number): number {
    const { steps, noiseScale, noiseMin, noiseMax } = this.settings;
    return step === 0
      ? 0
      : noiseScale * (noiseMin + ((step - 1) / (steps - 1)) * (noiseMax - noiseMin));
  }

  /** x_t is `signal` times x₀ plus `noise` times ε. */
  corruption(step: number): { signal: number; noise: number } {
    const variance = this.variance(step);
    return { signal: Math.sqrt(1 - variance), noise: Math.sqrt(variance) };
  }

  /** Weighs the squared error. An error in ε equals that in x₀ times the signal-to-noise ratio. */
  lossWeight(step: number): number {
    const weight = step === 1 ? 1 : this.snr(step - 1) - this.snr(step);
    return this.settings.predicts === "x0" ? weight : weight / this.snr(step);
  }

  /** The posterior mean of x_{t−1} is `keep` times x_t plus `take` times what the denoiser gives. */
  reversal(step: number): { keep: number; take: number } {
    const [before, now] = [this.variance(step - 1), this.variance(step)];
    const alpha = (1 - now) / (1 - before);
    const keep = (Math.sqrt(alpha) * before) / now;
    // 1 − α, written so that two numbers near 1 are not subtracted.
    const take = (Math.sqrt(1 - before) * (now - before)) / (1 - before) / now;
    if (this.settings.predicts === "x0") return { keep, take };
    const { signal, noise } = this.corruption(step);
    return { keep: keep + take / signal, take: (-take * noise) / signal };
  }

  private snr(step: number): number {
    return (1 - this.variance(step)) / this.variance(step);
  }
}
