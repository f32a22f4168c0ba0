// The schedule that models share. The rate holds steady until validation stops improving, and then
// falls to zero over all events, so the model that serves has learned from the held-out ones too.

import { InputError } from "../errors.js";
import { countExamples, type Histories } from "../models/histories.js";
import {
  type CurvePoint,
  type Learner,
  stageOf,
  type TrainingMonitor,
} from "../models/learning.js";

export interface Schedule {
  learningRate: number;
  /** The total for `climb` and `finish` together. Validation may end the first one sooner. */
  epochs: number;
  /** How many checks in a row may bring no gain. */
  patience: number;
}

const fallingShare = 0.25;
const warmUpSteps = 40;
const leastStepsPerCheck = 25;
const leastGain = 1.005;

export class TrainingLoop {
  readonly curve: CurvePoint[] = [];
  private epochsDone = 0;
  /** How many of `epochsDone` were undone by going back to the weights of the best check. */
  private epochsUndone = 0;
  private steps = 0;
  private recentLoss?: number;

  constructor(
    private readonly learner: Learner<unknown>,
    private readonly schedule: Schedule,
    private readonly monitor: TrainingMonitor,
  ) {}

  /** The first phase, at a steady rate. It ends early when `validate` (more is better) stalls. */
  async climb(histories: Histories, validate?: () => Promise<number>): Promise<void> {
    const { epochs, patience } = this.schedule;
    let [best, stalled, checkedAt] = [-Infinity, 0, 0];
    let peak: { epoch: number; rewind(): Promise<void> } | undefined;
    const isOver = async (): Promise<boolean> => {
      if (!validate || this.steps - checkedAt < leastStepsPerCheck) return false;
      const validation = await validate();
      this.curve[this.curve.length - 1].validation = validation;
      checkedAt = this.steps;
      stalled = validation > best * leastGain ? 0 : stalled + 1;
      if (validation > best && this.learner.remember)
        peak = { epoch: this.epochsDone, rewind: await this.learner.remember() };
      best = Math.max(best, validation);
      return stalled >= patience;
    };
    await this.run("Training", histories, epochs * (1 - fallingShare), () => 1, isOver);
    if (!peak || stalled === 0) return;
    await peak.rewind();
    this.epochsUndone = this.epochsDone - peak.epoch;
  }

  /** The second phase, as the rate falls. It is at least one pass, unless `epochs` is under two. */
  finish(histories: Histories): Promise<void> {
    const inProportion =
      ((this.epochsDone - this.epochsUndone) * fallingShare) / (1 - fallingShare);
    const epochs = Math.max(inProportion, Math.min(1, this.schedule.epochs / 2));
    return this.run("Finishing", histories, epochs, (progress) => 1 - progress);
  }

  /** For a part that needs no validation. The rate holds for the first half, and then falls. */
  fit(stage: string, histories: Histories): Promise<void> {
    return this.run(stage, histories, this.schedule.epochs, (progress) =>
      Math.min(1, 2 * (1 - progress)),
    );
  }

  private async run(
    stage: string,
    histories: Histories,
    epochs: number,
    shareOfRate: (progress: number) => number,
    isOver?: () => Promise<boolean>,
  ): Promise<void> {
    const { learner, schedule } = this;
    const onProgress = stageOf(this.monitor, stage);
    const epochSize = learner.epochSize?.(histories) ?? countExamples(histories);
    const total = Math.ceil(epochs * epochSize);
    for (let done = 0; done < total; ) {
      let [lossSum, size] = [0, 0];
      for (const step of learner.epoch(histories)) {
        const warmth = Math.min(1, ++this.steps / warmUpSteps);
        const progress = (done + Math.min(step.size, total - done) / 2) / total;
        const loss = await step.run(schedule.learningRate * warmth * shareOfRate(progress));
        this.note(loss);
        [lossSum, size, done] = [lossSum + loss * step.size, size + step.size, done + step.size];
        if (done >= total) break;
        onProgress(done, total, this.recentLoss);
      }
      this.epochsDone += size / epochSize;
      this.curve.push({ epoch: this.epochsDone, loss: lossSum / size });
      if (await isOver?.()) break;
    }
    onProgress(total, total, this.recentLoss);
  }

  private note(loss: number): void {
    if (!Number.isFinite(loss)) {
      throw new InputError(
        `The loss stopped being finite in epoch ${Math.floor(this.epochsDone) + 1}, most likely because the learning rate of ${this.schedule.learningRate} is too high. Train again with a lower "learningRate".`,
      );
    }
    this.recentLoss = 0.9 * (this.recentLoss ?? loss) + 0.1 * loss;
  }
}
