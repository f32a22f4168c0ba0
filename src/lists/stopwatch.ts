// Where a request's time went. "history" is the plan, and "rank" runs from sources to arranging.

export type Stage = "history" | "filter" | "rank" | "load";

/** Gives each stage the time since the one before it ended. */
export class Stopwatch {
  readonly stagesMs: Record<Stage, number> = { history: 0, filter: 0, rank: 0, load: 0 };
  private lastMs = performance.now();

  lap(stage: Stage): void {
    const nowMs = performance.now();
    this.stagesMs[stage] += nowMs - this.lastMs;
    this.lastMs = nowMs;
  }
}
