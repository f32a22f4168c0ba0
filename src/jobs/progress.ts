// Turns a job's stages into one number from 0 to 1 that never falls. How long each stage takes is
// not known beforehand, so each has a fixed share.

import type { TrainingProgress } from "../models/learning.js";
import type { JobProgress } from "../store/jobs/jobs.js";

/** Each long stage's share of one training. The other stages are short, and do not move the number. */
const spans: Record<string, [number, number]> = { Training: [0.05, 0.72], Finishing: [0.76, 0.98] };

export class ProgressMeter {
  current: JobProgress = { progress: 0, stage: "Starting", loss: null };
  private finished = 0;

  /** `parts` is the number of trainings in the job, plus a fraction for any work that follows them. */
  constructor(private readonly parts: number) {}

  take({ stage, done, total, loss }: TrainingProgress): void {
    if (stage === "Training" && this.current.stage !== stage && this.current.progress > 0)
      this.finished++;
    const [from, to] = spans[stage] ?? [0, 0];
    const reached = (this.finished + from + ((to - from) * done) / Math.max(1, total)) / this.parts;
    const progress = Math.min(0.99, Math.max(this.current.progress, reached));
    this.current = { progress, stage, loss: Number.isFinite(loss) ? (loss as number) : null };
  }
}
