// Recall, NDCG and fill, for lists that each have one right answer.

export const cutoffs = [5, 10, 20] as const;
export const listLength = 20;

export interface Metrics {
  recall: Record<number, number>;
  ndcg: Record<number, number>;
  /** The share of the lists' places that hold an item. */
  fill: number;
}

export interface Outcome {
  /** The target's position from 0, or -1 if the list lacks it. */
  position: number;
  length: number;
}

export function metricsOf(outcomes: Outcome[]): Metrics {
  const mean = (value: (outcome: Outcome) => number): number =>
    outcomes.reduce((sum, outcome) => sum + value(outcome), 0) / outcomes.length;
  const atCutoffs = (gain: (position: number) => number): Record<number, number> =>
    Object.fromEntries(
      cutoffs.map((k) => [
        k,
        mean(({ position }) => (position >= 0 && position < k ? gain(position) : 0)),
      ]),
    );
  return {
    recall: atCutoffs(() => 1),
    ndcg: atCutoffs((position) => 1 / Math.log2(position + 2)),
    fill: mean(({ length }) => length / listLength),
  };
}
