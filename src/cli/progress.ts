// One progress bar per stage of a command, on standard error.

import { Presets, SingleBar } from "cli-progress";
import type { TrainingProgress } from "../models/learning.js";
import { printable } from "../printable.js";

export function withProgress<Result>(work: (bar: ProgressBar) => Promise<Result>): Promise<Result> {
  const bar = new ProgressBar();
  return work(bar).finally(() => bar.stop());
}

export class ProgressBar {
  private bar?: SingleBar;
  private stage?: string;

  readonly report = ({ stage, done, total, loss }: TrainingProgress): void => {
    if (stage !== this.stage) this.start(stage, total);
    this.bar?.setTotal(total);
    this.bar?.update(done, { note: loss === undefined ? "" : `loss ${loss.toFixed(3)}` });
  };

  stop(): void {
    this.bar?.stop();
    this.bar = undefined;
    this.stage = undefined;
  }

  private start(stage: string, total: number): void {
    this.stop();
    this.stage = stage;
    this.bar = new SingleBar(
      {
        format: "{stage} {bar} {percentage}% {duration_formatted} {note}",
        barsize: 24,
        stream: process.stderr,
        // A log file gets a line now and then in place of a moving bar.
        noTTYOutput: true,
        notTTYSchedule: 10_000,
        linewrap: null,
        gracefulExit: false,
      },
      Presets.shades_classic,
    );
    this.bar.start(total, 0, { stage: printable(stage).padEnd(24), note: "" });
  }
}
