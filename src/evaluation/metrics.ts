// The figures of lists that each have one right answer, with their 95% confidence intervals.

import type { Case, Histories } from "../models/histories.js";
import { seenBy } from "../models/validation.js";
import { type List, listLength, type Scope } from "./lists.js";

export const cutoffs = [1, 5, 10, 20] as const;
/** Coverage and diversity are those of a list's first items. */
const shownLength = 10;

export interface Estimate {
  mean: number;
  /** Half the interval's width. It counts the chance in which users were asked, not that in seeds. */
  margin: number;
}

export interface Metrics {
  recall: Record<number, Estimate>;
  ndcg: Record<number, Estimate>;
  /** For each seed, both at 10. */
  runs: { recall: number; ndcg: number }[];
  /** The share of the lists' places that hold an item. */
  fill: number;
  /** The share of entries that name no item, or a forbidden, seen or repeated one. */
  invalid: number;
  /** The share of the eligible items that some list shows. */
  coverage: number;
  /** The mean Jaccard distance between the labels of two items of a list. */
  diversity: Estimate;
}

/** Takes the lists of all the scope's cases, once for each seed. */
export class Tally {
  private readonly positions: number[][] = []; // [run][case], -1 where the list lacks the item
  private readonly diversities: number[][] = [];
  private readonly sums = { fill: 0, invalid: 0, coverage: 0 };

  constructor(
    private readonly histories: Histories,
    private readonly scope: Scope,
    private readonly labels: Set<string>[], // [row]
  ) {}

  add(lists: List[]): void {
    const {
      histories,
      scope: { cases, isEligible },
      sums,
    } = this;
    this.positions.push(
      lists.map(({ rows }, at) => rows.indexOf(histories.items[cases[at].event])),
    );
    this.diversities.push(
      lists.map(({ rows }) =>
        diversityOf(rows.slice(0, shownLength).map((row) => this.labels[row])),
      ),
    );
    const eligibleCount = isEligible.reduce((sum, one) => sum + one, 0);
    sums.coverage +=
      new Set(lists.flatMap(({ rows }) => rows.slice(0, shownLength))).size / eligibleCount;
    lists.forEach(({ rows, unnamedShare }, at) => {
      const seen = seenBy(histories, cases[at]);
      const valid = new Set(rows.filter((row) => isEligible[row] && !seen.has(row)));
      const left = eligibleCount - [...seen].filter((row) => isEligible[row]).length;
      sums.fill += rows.length / Math.min(listLength, left) / lists.length;
      sums.invalid +=
        (unnamedShare ?? (rows.length - valid.size) / (rows.length || 1)) / lists.length;
    });
  }

  metrics(): Metrics {
    const {
      positions,
      sums,
      scope: { cases },
    } = this;
    const gains = (k: number, gain: (position: number) => number): number[][] =>
      positions.map((run) =>
        run.map((position) => (position >= 0 && position < k ? gain(position) : 0)),
      );
    const [hit, discounted] = [
      (): number => 1,
      (position: number): number => 1 / Math.log2(position + 2),
    ];
    const atCutoffs = (gain: (position: number) => number): Record<number, Estimate> =>
      Object.fromEntries(cutoffs.map((k) => [k, estimateOf(gains(k, gain), cases)]));
    const [recalls, ndcgs] = [hit, discounted].map((gain) => gains(10, gain).map(meanOf));
    return {
      recall: atCutoffs(hit),
      ndcg: atCutoffs(discounted),
      runs: recalls.map((recall, run) => ({ recall, ndcg: ndcgs[run] })),
      fill: sums.fill / positions.length,
      invalid: sums.invalid / positions.length,
      coverage: sums.coverage / positions.length,
      diversity: estimateOf(this.diversities, cases),
    };
  }
}

/** One user's cases are not independent, so their errors are summed before they are squared. */
function estimateOf(runs: number[][], cases: Case[]): Estimate {
  const values = cases.map((_, at) => meanOf(runs.map((run) => run[at])));
  const mean = meanOf(values);
  const errors = new Map<number, number>();
  for (const [at, { start }] of cases.entries())
    errors.set(start, (errors.get(start) ?? 0) + values[at] - mean);
  const squares = [...errors.values()].reduce((sum, error) => sum + error * error, 0);
  const variance = (squares * errors.size) / Math.max(1, errors.size - 1);
  return { mean, margin: (1.96 * Math.sqrt(variance)) / cases.length };
}

function meanOf(values: number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / (values.length || 1);
}

function diversityOf(labels: Set<string>[]): number {
  return meanOf(labels.flatMap((a, at) => labels.slice(0, at).map((b) => jaccardDistance(a, b))));
}

/** Two items with no labels count as alike. */
function jaccardDistance(a: Set<string>, b: Set<string>): number {
  let shared = 0;
  for (const label of a) if (b.has(label)) shared++;
  return a.size + b.size === 0 ? 0 : 1 - shared / (a.size + b.size - shared);
}
